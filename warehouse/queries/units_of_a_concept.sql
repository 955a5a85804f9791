/* Which units follow our passed pawns most closely? Any name in concept_catalog will do. */
SELECT unit, kind, round(spearman, 2) AS spearman, round(firing_rate, 2) AS firing_rate
FROM concept_correlations
JOIN units USING (unit)
WHERE concept = 'own_passed_pawns'
ORDER BY abs(concept_correlations.spearman) DESC, unit
LIMIT 10
