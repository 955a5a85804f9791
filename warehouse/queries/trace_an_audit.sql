/* From which results, settings and files was the audit of pair_00 made? */
WITH RECURSIVE results AS (SELECT * FROM lineage WHERE state = 'current'),
made_from(fingerprint) AS (
    SELECT fingerprint FROM results WHERE asset = 'audits' AND partition = 'formula|pair_00'
    UNION
    SELECT unnest(inputs) FROM results JOIN made_from USING (fingerprint)
)
SELECT asset, partition, fingerprint, run_id, detail
FROM results
JOIN made_from USING (fingerprint)
ORDER BY sequence, asset, partition
