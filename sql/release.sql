-- From victims to the release (the paper's steps 3 to 5).

-- name: ordered
-- The order comes from the released values alone, so it cannot mark the changed transactions.
SELECT * FROM {upcoming} AS u WHERE {rows} ORDER BY {key}, item{and_texts};

-- name: create
-- Unlike INSERT, this can sort in parallel.
CREATE TABLE {release} AS {ordered};

-- name: finish
CREATE INDEX {constraint.release_by_item} ON {release} (item);
CREATE TRIGGER mark_stale AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {release}
EXECUTE FUNCTION pgveil.mark_stale({job});

-- name: watch_deletions
CREATE TRIGGER remember_deleted AFTER DELETE ON {release} REFERENCING OLD TABLE AS old_rows
WHEN (current_setting('pgveil.is_job', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION pgveil.remember_rows({job}, {key_list});
CREATE TRIGGER remember_updated AFTER UPDATE ON {release} REFERENCING OLD TABLE AS old_rows
EXECUTE FUNCTION pgveil.remember_rows({job}, {key_list});
CREATE TRIGGER remember_truncated BEFORE TRUNCATE ON {release}
WHEN (current_setting('pgveil.is_job', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION pgveil.remember_rows({job}, {key_list});

-- name: add_primary_key
ALTER TABLE {release} ADD CONSTRAINT {constraint.release_by_row} PRIMARY KEY ({key}, item);
ALTER TABLE {release} REPLICA IDENTITY DEFAULT;

-- name: add_line_index
-- With release.columns, equal lines are separate lines.
CREATE INDEX {constraint.release_by_row} ON {release} ({key}, item);
ALTER TABLE {release} REPLICA IDENTITY FULL;

-- name: drop_row_index
-- A published table needs a replica identity for as long as rows are deleted from it.
ALTER TABLE {release} REPLICA IDENTITY FULL;
ALTER TABLE {release} DROP CONSTRAINT IF EXISTS {constraint.release_by_row};
DROP INDEX IF EXISTS {release_by_row};

-- name: retype
ALTER TABLE {table} ALTER {column} TYPE {declaration} USING {column}::text::{type};

-- name: copy_out
COPY {release} TO STDOUT;

-- name: truncate
TRUNCATE {release};

-- name: copy_in_frozen
COPY {release} FROM STDIN (FREEZE);

-- name: add_column
ALTER TABLE {release} ADD {column} {declaration};

-- name: drop_column
ALTER TABLE {release} DROP {column};

-- name: find_touched
-- Transactions with a victim that may not be gone yet, with a row that may come back, or that have
-- changed in the source.
CREATE UNLOGGED TABLE {tmp.touched} AS
SELECT {key} FROM {tmp.victims} WHERE new OR {everything}
UNION SELECT {key} FROM {tmp.known} WHERE in_source AND NOT {everything}
UNION SELECT {key} FROM {pending} WHERE NOT {everything}
ORDER BY {key};
ANALYZE {tmp.touched};

-- name: stage
-- Victims are deleted here, from a copy of their transactions. Deleted in the release itself, they
-- would leave dead index entries that a reader can count.
CREATE UNLOGGED TABLE {tmp.staged} AS SELECT {key}, item_id{and_values} FROM {touched_lines} AS t;
ANALYZE {tmp.staged} ({key}, item_id);
DELETE FROM {tmp.staged} s USING {tmp.victims} v WHERE {s.key = v.key} AND s.item_id = v.item_id;

-- name: named
-- An item that has left may no longer be of the type.
(SELECT {key}, CASE WHEN support > 0 THEN name END::{item_declaration} AS item{and_values}
 FROM {rows} AS r JOIN {items} USING (item_id));

-- name: merged
-- The paper's step 5: the untouched transactions, and the sanitized ones.
(SELECT {key}, item{and_values} FROM {others} AS o
 WHERE NOT EXISTS (SELECT FROM {tmp.touched} t WHERE {t.key = o.key})
 UNION ALL
 SELECT * FROM {sanitized} AS s);

-- name: find_difference
-- The planner underrates the number of groups, and a hash table that spills is very slow.
SET LOCAL enable_hashagg = off;
CREATE UNLOGGED TABLE {tmp.differing} AS
SELECT {key}, item
FROM (SELECT {key}, item, {line_hash} AS hash, 1 AS side FROM {upcoming} AS u
      UNION ALL
      SELECT {key}, item, {line_hash}, -1 FROM {published} AS p) AS both_sides
GROUP BY {key}, item
HAVING sum(side) <> 0 OR sum(hash::numeric * side) <> 0;
RESET enable_hashagg;
ANALYZE {tmp.differing};

-- name: differing
EXISTS (SELECT FROM {tmp.differing} d WHERE {d.key = u.key} AND d.item {item_equals} u.item);

-- name: delete
DELETE FROM {release} AS u WHERE {rows};

-- name: insert
INSERT INTO {release} ({key}, item{and_values}) {ordered};

-- name: analyze
ANALYZE {release};

-- name: clear_pending
DELETE FROM {pending};
