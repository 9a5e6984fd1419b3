-- Signs that the source has given an item a new name, under which the ledger cannot find its victims.

-- name: ledger_items
SELECT name FROM {items} WHERE support = 0 AND item_id IN (SELECT item_id FROM {ledger});

-- name: renamed_item
-- An item has vanished, and nearly all the transactions that held it now hold a newcomer.
WITH holders AS MATERIALIZED (
    SELECT {b.key}, name AS old, count(*) OVER (PARTITION BY name) AS held
    FROM {fragment.rows_before} AS b JOIN {items} USING (item_id)
    JOIN {transactions} t ON {t.key = b.key}
    WHERE name = ANY (%(vanished)s::text[])
), pairs AS MATERIALIZED (
    SELECT old, item_id, count(*) AS shared
    FROM holders h JOIN {transaction_items of pending} AS s ON {s.key = h.key}
    GROUP BY old, item_id, held HAVING count(*) >= greatest(2, 0.9 * held)
)
SELECT old, name FROM pairs JOIN {items} i USING (item_id)
WHERE NOT EXISTS (SELECT FROM {release} WHERE item {item_equals} name::{item_type})
  AND NOT EXISTS (SELECT FROM {ledger} l WHERE l.item_id = i.item_id)
ORDER BY shared::numeric / support DESC, old, name
LIMIT 1;
