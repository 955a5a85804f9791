/* For each kind of unit, does an explainer beat the baselines on the same units? */
SELECT a.explainer, a.kind, count(*) AS units,
    count(*) FILTER (a.status = 'solved') AS solved,
    count(*) FILTER (concept.status = 'solved') AS best_concept_solved,
    count(*) FILTER (lasso.status = 'solved') AS lasso_solved,
    round(median(a.r2), 2) AS median_r2,
    round(median(concept.r2), 2) AS best_concept_r2,
    round(median(lasso.r2), 2) AS lasso_r2
FROM atlas a
JOIN probes concept ON concept.unit = a.unit AND concept.probe = 'best_concept'
JOIN probes lasso ON lasso.unit = a.unit AND lasso.probe = 'lasso'
WHERE a.r2 IS NOT NULL
GROUP BY ALL
ORDER BY ALL
