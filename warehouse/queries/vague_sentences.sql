/* Which sentences say much less than their formulas do? */
SELECT unit, explainer, round(r2, 2) AS formula_r2, round(sentence_r2, 2) AS sentence_r2,
    terms, description
FROM atlas
WHERE sentence_r2 IS NOT NULL
ORDER BY atlas.r2 - atlas.sentence_r2 DESC
LIMIT 20
