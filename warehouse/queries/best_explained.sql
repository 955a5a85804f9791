/* Which explanations add most to what a single concept says? */
SELECT unit, explainer, status, confirmed, round(r2, 2) AS r2,
    best_concept, round(best_concept_r2, 2) AS concept_r2, description
FROM atlas
WHERE r2_gain IS NOT NULL
ORDER BY confirmed DESC, r2_gain DESC
LIMIT 20
