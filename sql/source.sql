-- Opening a source. Each one with keys of its own is then offered to load.sql as {incoming}.

-- name: resolve
-- On the user's search path.
SELECT pg_catalog.to_regclass(%(name)s::pg_catalog.text)::pg_catalog.oid;

-- name: spell
-- On the user's search path.
SELECT pg_catalog.unnest(%(relations)s::pg_catalog.oid[])::pg_catalog.regclass::pg_catalog.text;

-- name: find
-- A policy can call the user's functions, so a table with row-level security is read like a view.
SELECT c.oid, nspname::text, relname::text,
       relkind IN ('r', 'p', 'm') AND NOT row_security_active(c.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm', 'v', 'f')
  AND (c.oid = ANY (%(oids)s::oid[]) OR nspname || '.' || relname = %(name)s::text);

-- name: relations
SELECT c.oid
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm', 'v', 'f')
  AND nspname NOT IN ('pg_catalog', 'information_schema', 'pgveil');

-- name: was_rewritten
-- TRUNCATE, a rewriting ALTER TABLE and a swap of tables hide rows from every older snapshot. The
-- snapshot's pg_class then differs from the catalog as it is now, which these functions read.
SELECT EXISTS (
    SELECT FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND pg_relation_filenode(relation) IS NOT NULL
      AND (c.oid IS NULL
           OR relfilenode NOT IN (0, pg_relation_filenode(relation))
           OR relispartition <> (pg_partition_root(relation) IS NOT NULL)
           OR quote_ident(relname) <> (pg_identify_object('pg_class'::regclass, relation, 0)).name));

-- name: tables
WITH {fragment.lineage}
SELECT oid, oid::regclass::text, row_security_active(oid)
FROM source JOIN pg_class USING (oid) WHERE relkind IN ('r', 'p', 'm', 'f');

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
SELECT {columns} FROM {relation} LIMIT 2000;

-- name: products
SELECT DISTINCT {columns} FROM {relation};

-- name: define_query
-- As a view, the query has columns and dependencies in the catalog, and cannot modify data.
CREATE OR REPLACE VIEW {table} AS {query};

-- name: create_result
-- A view or query runs once, into a temporary table: the only kind a read-only savepoint can fill.
DROP TABLE IF EXISTS pg_temp.pgveil_result;
CREATE TEMPORARY TABLE pgveil_result ({columns}) ON COMMIT DROP;

-- name: fill_result
INSERT INTO pg_temp.pgveil_result SELECT * FROM {source_lines} AS s;
ANALYZE pg_temp.pgveil_result;

-- name: subquery
-- In another database, which may be a standby. The query may end in a comment.
({query}
) AS query;

-- name: no_rows
SELECT * FROM {relation} LIMIT 0;

-- name: describe_types
SELECT format_type(type, modifier), typcollation <> 0, typcategory = 'S'
FROM unnest(%(types)s::oid[], %(modifiers)s::integer[]) WITH ORDINALITY AS c (type, modifier, place)
JOIN pg_type t ON t.oid = type ORDER BY place;

-- name: collation_of
-- On the user's search path.
SELECT pg_catalog.pg_collation_for((SELECT {column} FROM {relation} LIMIT 0))
           ::pg_catalog.regcollation::pg_catalog.oid;

-- name: spell_collation
SELECT %(oid)s::oid::regcollation::text;

-- name: has_type
-- Whether the database has the type and the collation, and whether the type is an enum.
SELECT to_regtype(%(type)s) IS NOT NULL, to_regcollation(%(collation)s) IS NOT NULL,
       EXISTS (SELECT FROM pg_enum WHERE enumtypid = to_regtype(%(type)s));

-- name: create_fetched
DROP TABLE IF EXISTS {tmp.fetched};
CREATE UNLOGGED TABLE {tmp.fetched} ({columns});

-- name: copy_out
COPY (SELECT * FROM {source_lines} AS s) TO STDOUT;

-- name: copy_fetched
COPY {tmp.fetched} FROM STDIN;

-- name: analyze_fetched
ANALYZE {tmp.fetched};

-- name: count
SELECT count(*) FROM {source_lines} AS s;

-- name: choose_spellings
-- Where the item's type calls several spellings equal, one stands for all: the one that is loaded
-- already, or else the first.
CREATE UNLOGGED TABLE {tmp.spellings} AS
SELECT name AS spelling,
       first_value(name) OVER (PARTITION BY name::{item_as_compared}
                               ORDER BY support DESC NULLS LAST, item_id, name) AS canonical
FROM (SELECT item FROM {incoming} AS i GROUP BY item
      UNION SELECT name FROM {items} WHERE support > 0) AS names (name)
LEFT JOIN {items} USING (name);
ANALYZE {tmp.spellings};
