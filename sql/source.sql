-- Every source with keys of its own is offered to the loader as one relation, "incoming":
-- position (in a file), key, item as text, and the released columns.

-- name: as_sql_reads
SELECT to_regclass(%(name)s)::oid;

-- name: find
SELECT c.oid, nspname::text, relname::text, relkind IN ('r', 'p', 'm')
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm', 'v', 'f')
  AND (c.oid = %(oid)s::oid
       OR nspname || '.' || relname = %(name)s::text
       OR relname = %(name)s::text AND pg_table_is_visible(c.oid));

-- name: relations
SELECT c.oid::regclass::text
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm', 'v', 'f')
  AND nspname NOT IN ('pg_catalog', 'information_schema', 'pgveil');

-- name: columns
-- A domain gives way to its base type: its rules are for the source's rows, not the release's.
WITH RECURSIVE columns AS (
    SELECT attnum, attname, attcollation, atttypid AS type, atttypmod AS modifier
    FROM pg_attribute WHERE attrelid = %(relation)s::oid AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT attnum, attname, attcollation, typbasetype, typtypmod
    FROM columns JOIN pg_type t ON t.oid = type WHERE typtype = 'd'
)
SELECT attname::text, format_type(type, modifier),
       nullif(attcollation, 0)::regcollation::text, typcategory = 'S'
FROM columns JOIN pg_type t ON t.oid = type WHERE typtype <> 'd'
ORDER BY attnum;

-- name: check_sortable
SELECT FROM {relation} ORDER BY {column} LIMIT 0;

-- name: sample
SELECT {columns} FROM {relation} LIMIT {limit};

-- name: define_query
-- As a view, the query has columns and dependencies in the catalog, and cannot modify data.
CREATE OR REPLACE VIEW {tmp.query} AS {query};

-- name: renamed
(SELECT {columns} FROM {relation}) AS lines;

-- name: create_result
-- A view or query runs once, into a temporary table: the only kind a read-only savepoint can fill.
CREATE TEMPORARY TABLE pgveil_result ON COMMIT DROP AS SELECT * FROM {lines} WITH NO DATA;

-- name: fill_result
INSERT INTO pg_temp.pgveil_result SELECT * FROM {lines};
ANALYZE pg_temp.pgveil_result;

-- name: result
pg_temp.pgveil_result;

-- name: not_null
{column} IS NOT NULL;

-- name: not_blank
-- The first test is much the quicker, and settles nearly every row.
({column}::text COLLATE "C" >= '!' OR ltrim({column}::text COLLATE "C") <> '');

-- name: not_ignored
item::text COLLATE "C" NOT IN ({items});

-- name: incoming
(SELECT NULL::bigint AS position, {key}, item::text COLLATE "C" AS item{and_values}
 FROM {lines} WHERE {usable}) AS incoming;

-- name: count
SELECT count(*) FROM {lines};

-- name: create_incoming
CREATE UNLOGGED TABLE {tmp.incoming} (
    position bigint, {key_columns}, item text COLLATE "C"{and_value_columns});

-- name: copy_incoming
COPY {tmp.incoming} FROM STDIN (NULL '');

-- name: analyze_incoming
ANALYZE {tmp.incoming} ({key}, item);
