/* Which criteria keep units from being confirmed? A unit may miss several. */
SELECT explainer, kind, count(*) AS tested, count(*) FILTER (confirmed) AS confirmed,
    count(*) FILTER (fidelity < 0.85) AS miss_fidelity,
    count(*) FILTER (edit_rho < 0.3) AS miss_edits,
    count(*) FILTER (specificity_rank > 3) AS miss_specificity,
    count(*) FILTER (r2 < 0.5) AS miss_r2,
    count(*) FILTER (r2_gain < 0.05 OR r2_gain_bound <= 0) AS miss_gain,
    count(*) FILTER (effect_recovered < 0.25) AS miss_effect,
    count(*) FILTER (NOT within_budget) AS miss_size,
    count(*) FILTER (audit = 'failed') AS miss_audit
FROM atlas
WHERE fidelity IS NOT NULL
GROUP BY ALL
ORDER BY ALL
