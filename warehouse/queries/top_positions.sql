/* On which positions is pair_07 highest? One per game, and from train, to keep the tests unseen. */
SELECT pair_07 AS activation, if((turn = 1) = is_mover, 'White', 'Black') AS perspective,
    fen, game_id, ply
FROM activations
JOIN positions USING (position_id)
WHERE split = 'train' AND provenance = 'natural' AND NOT in_check
QUALIFY row_number() OVER (PARTITION BY game_id ORDER BY pair_07 DESC, ply, is_mover) = 1
ORDER BY activation DESC, position_id
LIMIT 10
