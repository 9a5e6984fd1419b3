-- A partner's slice. It is a table of its own: through a view with a WHERE clause, EXPLAIN ANALYZE
-- would count the rows that the clause removes, and anyone can read a view's definition.

-- name: has_value
{column} {equals} ANY ({allowed}::{type}[]);

-- name: is_holding
EXISTS (SELECT 1 FROM {upcoming} AS h
        WHERE {h.key = r.key} AND h.item {item_equals} ANY ({allowed}::{item_type}[]));

-- name: lines
(SELECT {key}, item{and_values} FROM {upcoming} AS r WHERE {conditions});

-- name: rows
-- For a partner without columns, an item that is on two lines is one row.
(SELECT DISTINCT {key}, item FROM {upcoming} AS r WHERE {conditions});

-- name: check_values
SELECT {allowed}::{type}[];

-- name: has_line
SELECT EXISTS (SELECT 1 FROM {upcoming} AS r WHERE {conditions} LIMIT 1);

-- name: touch_holders
-- The transactions of items that have joined or left a group in `holding`.
INSERT INTO {tmp.touched}
SELECT DISTINCT {key} FROM {release} r
WHERE item {item_equals} ANY ({allowed}::{item_type}[])
  AND NOT EXISTS (SELECT 1 FROM {tmp.touched} t WHERE {t.key = r.key});
ANALYZE {tmp.touched};

-- name: count
SELECT count(*) FROM {upcoming} AS u;

-- name: is_empty
SELECT NOT EXISTS (SELECT 1 FROM {release} LIMIT 1);

-- name: keys
-- For "chance": the transactions that have a line in the slice.
(SELECT {key} FROM {rows} AS l WHERE {conditions} GROUP BY {key});

-- name: find_source
-- For an audit: those of the source's rows that the slice would have if none were deleted.
DROP TABLE IF EXISTS {tmp.sliced};
CREATE UNLOGGED TABLE {tmp.sliced} AS
SELECT DISTINCT {r.key}, item_id FROM {rows} AS r JOIN {items} USING (item_id)
JOIN {upcoming} AS u ON {u.key = r.key} AND name = u.item::text COLLATE "C";
ANALYZE {tmp.sliced};
INSERT INTO {tmp.sliced}
SELECT DISTINCT {v.key}, item_id
FROM (SELECT {key}, item_id FROM {table} AS v JOIN {items} i ON name = item::text COLLATE "C"
      WHERE NOT EXISTS (SELECT 1 FROM {tmp.sliced} s WHERE {s.key = v.key} AND s.item_id = i.item_id)) AS v
JOIN (SELECT {key}, item_id AS id FROM {rows} AS r) AS r ON {r.key = v.key} AND id = item_id;
ANALYZE {tmp.sliced};

-- name: same_transactions
(SELECT {key}, {fragment.item} FROM {transaction_items} t JOIN {items} USING (item_id)
 WHERE EXISTS (SELECT 1 FROM {table} AS v WHERE {v.key = t.key}));

-- name: missing
-- The victims, and all the rows of a transaction that has lost what `holding` asks for.
(SELECT {key}, item_id FROM {tmp.sliced}
 EXCEPT SELECT {key}, item_id FROM {release} JOIN {items} ON name = item::text COLLATE "C");
