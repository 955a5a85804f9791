/* How much does choosing the best round flatter a hypothesis? The same one on three splits. */
SELECT explainer, count(*) AS units,
    count(*) FILTER (h.status = 'solved') AS solved_on_selection,
    count(*) FILTER (s.status = 'solved') AS solved_on_confirmation,
    count(*) FILTER (a.status = 'solved') AS solved_on_audit,
    round(avg(h.r2), 3) AS r2_on_selection,
    round(avg(s.r2), 3) AS r2_on_confirmation,
    round(avg(a.r2), 3) AS r2_on_audit
FROM hypotheses h
JOIN scores s USING (explainer, unit)
JOIN audits a USING (explainer, unit)
WHERE h.chosen AND a.r2 IS NOT NULL
GROUP BY ALL
ORDER BY ALL
