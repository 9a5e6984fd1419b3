-- The job's items beside the source's.

-- name: items
SELECT name, item_id, support FROM {items} ORDER BY item_id;

-- name: equal_names
-- The lists of names that the item's type calls equal, among the source's items and the job's.
SELECT array_agg(name ORDER BY name)
FROM (SELECT name FROM {items} WHERE support > 0 OR pgveil.is_valid(name, %(type)s::regtype)
      UNION
      SELECT name FROM unnest(%(names)s::text[]) AS name
      WHERE pgveil.is_valid(name, %(type)s::regtype)
      OFFSET 0) AS names
GROUP BY name::{item_as_compared} HAVING count(*) > 1;

-- name: copy
-- Into one of the catalogue's tables.
COPY {table} FROM STDIN;

-- name: items_of_last_transaction
-- Those that no other transaction has.
SELECT name FROM (SELECT {key} FROM {transactions} ORDER BY position DESC, {key} DESC LIMIT 1) AS k
JOIN {transaction_items} t ON {t.key = k.key} JOIN {items} USING (item_id) WHERE support = 1;
