/* In which stacks do the units mostly count material? */
SELECT stack, count(*) AS live_units,
    count(*) FILTER (r2 >= 0.5) AS half_explained_by_material,
    round(median(r2), 2) AS median_r2_of_material
FROM probes
JOIN units USING (unit)
WHERE probe = 'material' AND stack IS NOT NULL
GROUP BY ALL
ORDER BY stack
