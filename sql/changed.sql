-- Reading only the transactions that source.changed points to. Its value is the column "changed".

-- name: start
SELECT (%(mark)s::{type} - %(lookback)s)::{type}::text;

-- name: written
-- `recent` runs it on the user's search path. A line without a value could have been written at any time.
(SELECT {columns} FROM {source_lines} AS c
 WHERE changed OPERATOR(pg_catalog.>=) {low} OR changed IS NULL);

-- name: recent
-- For a source that must be read in one statement, on the user's search path.
-- The planner expects as many keys as lines, and would read the whole table. For a limit that it
-- cannot see, it expects a tenth. OFFSET 0 keeps it from walking the key's index to get them sorted.
(SELECT s.* FROM {source_lines} AS s
 JOIN (SELECT DISTINCT {columns}
       FROM (SELECT * FROM {key_table} AS c OFFSET 0) AS c
       LIMIT (SELECT NULL::pg_catalog.int8)) AS c ON {conditions});

-- name: note_keys
-- Returns the number that the loaded source lacks.
CREATE UNLOGGED TABLE {tmp.read} AS
SELECT DISTINCT {key} FROM (SELECT {key} FROM {source_lines} AS s WHERE ROW({key}) IS NOT NULL) AS s
ORDER BY {key};
ANALYZE {tmp.read};
SELECT (SELECT count(*) FROM {tmp.read}) - (SELECT count(*) FROM {transactions of tmp.read} AS t);

-- name: read_noted
CREATE UNLOGGED TABLE {tmp.recent} AS
SELECT s.* FROM {source_lines} AS s JOIN {tmp.read} c ON {s.key = c.key};
ANALYZE {tmp.recent};

-- name: latest_time
-- One line that is dated in the future must not hide all those until then.
SELECT greatest(%(mark)s::{type}, max(changed) FILTER (WHERE changed <= now()),
                CASE WHEN bool_or(changed > now()) THEN now()::{type} END)::text
FROM {source_lines} AS s;

-- name: latest_number
SELECT greatest(%(mark)s::{type}, max(changed))::text FROM {source_lines} AS s;

-- name: missed
SELECT count(*) FILTER (WHERE lines = 0), count(*) FILTER (WHERE lines > 0)
FROM {tmp.changed} c
WHERE NOT EXISTS (SELECT 1 FROM {source_lines} AS s
                  WHERE {s.key = c.key} AND (changed >= {low} OR changed IS NULL));

-- name: unindexed
-- The tables that the source has read, which have such a column and no index that starts with one.
SELECT DISTINCT ON (c.oid) c.oid::regclass::text, attname::text
FROM pg_locks JOIN pg_class c ON c.oid = relation JOIN pg_attribute ON attrelid = c.oid
WHERE pid = pg_backend_pid() AND relkind IN ('r', 'p', 'm') AND NOT relispartition
  AND relpersistence <> 't' AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'pgveil')
  AND attname = ANY (%(names)s::name[])
  AND NOT EXISTS (SELECT FROM pg_index JOIN pg_attribute a ON (a.attrelid, a.attnum) = (indrelid, indkey[0])
                  WHERE indrelid = c.oid AND a.attname = ANY (%(names)s::name[]))
ORDER BY c.oid, attnum;
