/* In which stacks does Stockfish use this net, and how large are its two outputs there? */
SELECT a.stack, count(*) AS positions,
    round(avg(a.in_regime::INT), 3) AS share_tried,
    round(avg(answer_kept::INT), 3) AS share_kept,
    median(abs(psqt_output)) FILTER (answer_kept) AS median_material_output,
    median(abs(positional_output)) FILTER (answer_kept) AS median_positional_output
FROM activations a
JOIN positions USING (position_id)
WHERE is_mover AND provenance = 'natural' AND NOT in_check
GROUP BY ALL
ORDER BY ALL
