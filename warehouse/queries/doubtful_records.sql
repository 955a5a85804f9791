/* Which records should be read with care: a failed audit, a dispute, or a verdict within noise? */
SELECT unit, explainer, status, audit, audit_findings, disputes, near_threshold
FROM atlas
WHERE audit = 'failed' OR len(disputes) > 0 OR len(near_threshold) > 0
ORDER BY len(disputes) > 0 DESC, audit = 'failed' DESC, unit, explainer
