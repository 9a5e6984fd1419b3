-- From victims to the release (the paper's steps 3 to 5).

-- name: stage
-- Step 3 sets aside every transaction but these: those with a new victim, those with a row that may
-- come back, and those that have changed in the source or have joined the working set.
CREATE UNLOGGED TABLE {tmp.touched} AS
SELECT * FROM (SELECT {key} FROM {tmp.victims} WHERE new
               UNION SELECT {key} FROM {tmp.known} WHERE in_source
               UNION SELECT {key} FROM {tmp.working}) AS touched
ORDER BY {key};
ANALYZE {tmp.touched};
-- Step 4 deletes the victims, from a copy of those transactions. Deleted in the release itself, they
-- would leave dead index entries that a reader can count.
CREATE UNLOGGED TABLE {tmp.staged} AS
SELECT {key}, item_id, {fragment.item}{and_values}
FROM {lines_or_rows of tmp.touched} AS t JOIN {items} USING (item_id);
ANALYZE {tmp.staged} ({key}, item_id);
DELETE FROM {tmp.staged} s USING {tmp.victims} v WHERE {s.key = v.key} AND s.item_id = v.item_id;

-- name: create
-- Unlike INSERT, this can sort in parallel. Indexes built afterwards are several times quicker.
CREATE TABLE {release} AS SELECT * FROM {upcoming} AS u {fragment.release_order};

-- name: has_primary_key
SELECT EXISTS (SELECT FROM pg_index WHERE indrelid = %(name)s::regclass AND indisprimary);

-- name: add_item_index
CREATE INDEX IF NOT EXISTS {index.release_by_item} ON {release} (item);

-- name: add_row_index
CREATE UNIQUE INDEX {index.release_by_row} ON {release} ({key}, item);

-- name: add_primary_key
-- Apart from its index, since this lock would keep the other index from being built meanwhile.
ALTER TABLE {release} ADD PRIMARY KEY USING INDEX {index.release_by_row};
ALTER TABLE {release} REPLICA IDENTITY DEFAULT;

-- name: add_line_index
-- With release.columns, equal lines are separate lines.
CREATE INDEX {index.release_by_row} ON {release} ({key}, item);

-- name: identify_by_line
ALTER TABLE {release} REPLICA IDENTITY FULL;

-- name: find_difference
-- Between the rows to come and those that they replace.
-- The planner underrates the number of groups, and a hash table that spills is very slow.
SET LOCAL enable_hashagg = off;
DROP TABLE IF EXISTS {tmp.differing};
CREATE UNLOGGED TABLE {tmp.differing} AS
SELECT {key}, item, min(side) < 0 AS was_there
FROM (SELECT {key}, item, {fragment.line_hash} AS hash, 1 AS side FROM {upcoming} AS u
      UNION ALL
      SELECT {key}, item, {fragment.line_hash}, -1 FROM {table} AS p) AS both_sides
GROUP BY {key}, item
HAVING sum(side) <> 0 OR sum(hash::numeric * side) <> 0;
RESET enable_hashagg;
ANALYZE {tmp.differing};

-- name: delete_difference
DELETE FROM {release} r USING {tmp.differing} d
WHERE was_there AND {d.key = r.key} AND d.item {item_equals} r.item;

-- name: insert_difference
INSERT INTO {release} ({key}, item{and_values})
SELECT * FROM {upcoming} AS u
WHERE EXISTS (SELECT 1 FROM {tmp.differing} d WHERE {d.key = u.key} AND d.item {item_equals} u.item)
{fragment.release_order};

-- name: estimate_rows
SELECT reltuples FROM pg_class WHERE oid = %(name)s::regclass;

-- name: analyze
ANALYZE {release};

-- name: clear_pending
DELETE FROM {pending};
