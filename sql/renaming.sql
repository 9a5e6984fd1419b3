-- Signs that the source has given an item a new name, under which the ledger cannot find its victims.

-- name: ledger_items
SELECT DISTINCT name FROM {items} JOIN {ledger} USING (item_id) WHERE support = 0;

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
), newcomers AS MATERIALIZED (
    SELECT DISTINCT item_id, name::{item_type} AS typed FROM pairs JOIN {items} USING (item_id)
)
SELECT old, name FROM pairs JOIN {items} i USING (item_id)
WHERE item_id NOT IN (
    SELECT DISTINCT item_id FROM newcomers JOIN {release} ON item {item_equals} typed
    UNION SELECT DISTINCT item_id FROM newcomers JOIN {ledger} USING (item_id))
ORDER BY shared::numeric / support DESC, old, name
LIMIT 1;
