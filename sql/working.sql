-- The working set: the transactions that a run plans anew. The others are known by their totals.

-- name: create
CREATE UNLOGGED TABLE {tmp.working} ({key_columns});
CREATE UNLOGGED TABLE {tmp.joining} AS SELECT {key} FROM {pending} ORDER BY {key};

-- name: add
INSERT INTO {tmp.working} SELECT {key} FROM {tmp.joining};
ANALYZE {tmp.working}, {tmp.joining};

-- name: find_more
-- The lookups no longer have the transactions that are in the working set already.
DELETE FROM {tmp.joining};
INSERT INTO {tmp.joining}
SELECT {key} FROM {pattern_transactions}
WHERE cardinality(%(missed)s::integer[]) > 0 AND pattern = ANY (%(missed)s::integer[])
UNION
SELECT {v.key} FROM {victims} v
WHERE retracted AND cardinality(%(with_room)s::integer[]) > 0 AND EXISTS (
    SELECT 1 FROM {pattern_transactions} p
    WHERE {p.key = v.key} AND pattern = ANY (%(with_room)s::integer[]) OFFSET 0)
ORDER BY {key};

-- name: forget_all
DELETE FROM {sensitive_transactions};
DELETE FROM {pattern_transactions};
DELETE FROM {item_transactions};
DELETE FROM {victims};

-- name: take_out_occurrences
-- Here and below, any join but a nested loop would read the whole history.
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
WITH taken AS (
    DELETE FROM {pattern_transactions} p USING {tmp.joining} j WHERE {j.key = p.key}
    RETURNING pattern, in_source)
SELECT pattern, count(*) FROM taken WHERE in_source GROUP BY pattern;
RESET enable_hashjoin;
RESET enable_mergejoin;

-- name: take_out_lookups
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
DELETE FROM {item_transactions} i USING {tmp.joining} j WHERE {j.key = i.key};
WITH taken AS (
    DELETE FROM {sensitive_transactions} s USING {tmp.joining} j WHERE {j.key = s.key}
    RETURNING useful_deletions)
SELECT coalesce(sum(useful_deletions), 0) FROM taken;
RESET enable_hashjoin;
RESET enable_mergejoin;

-- name: take_out_victims
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
WITH taken AS (
    DELETE FROM {victims} v USING {tmp.joining} j WHERE {j.key = v.key} RETURNING v.*)
SELECT name, count(*), sum(lines)::bigint{and_sums}
FROM taken JOIN {items} USING (item_id) GROUP BY name;
RESET enable_hashjoin;
RESET enable_mergejoin;

-- name: keep_victims
-- Returns the totals of each item, as take_out_victims does. Without released columns each victim is
-- one line, and the planner removes the outer join.
DROP TABLE IF EXISTS {tmp.kept};
CREATE UNLOGGED TABLE {tmp.kept} AS
SELECT {v.key}, item_id, retracted, CASE WHEN {has_values} THEN lines ELSE 1 END AS lines,
       CASE WHEN {has_values} THEN sums ELSE ARRAY[]::numeric[] END AS sums
FROM (SELECT * FROM {fragment.victims} AS v ORDER BY {key}, item_id) AS v LEFT JOIN LATERAL (
    SELECT count(*) AS lines, ARRAY[{columns}]::numeric[] AS sums
    FROM {lines_or_rows} l WHERE {l.key = v.key} AND l.item_id = v.item_id) AS l ON true;
INSERT INTO {victims} SELECT * FROM {tmp.kept};
SELECT name, count(*), sum(lines)::bigint{and_sums}
FROM {tmp.kept} JOIN {items} USING (item_id) GROUP BY name;

-- name: choose_sample
-- For "chance" and `preserve`: the working set, and the last transactions by key.
DROP TABLE IF EXISTS {tmp.sample};
CREATE UNLOGGED TABLE {tmp.sample} AS
(SELECT {key} FROM {transactions} ORDER BY {key_descending} LIMIT %(transactions)s)
UNION SELECT {key} FROM {transactions of tmp.working} AS t
ORDER BY {key};
ANALYZE {tmp.sample};
