-- What the roles in release.grant could read apart from the view.

-- name: roles
SELECT rolname::text FROM pg_roles;

-- name: powers
-- Memberships count whether or not they are inherited, as a member can SET ROLE. Before
-- PostgreSQL 16, CREATEROLE lets a role join almost any other.
SELECT rolname::text,
       CASE WHEN rolsuper THEN 'is a superuser'
            WHEN rolreplication THEN 'has REPLICATION'
            WHEN rolcreaterole THEN 'has CREATEROLE'
            ELSE 'can read all data' END
FROM pg_roles
WHERE pg_has_role(%(role)s::name, oid, 'MEMBER')
  AND (rolsuper OR rolreplication
       OR rolcreaterole AND current_setting('server_version_num')::integer < 160000
       OR rolname IN ('pg_read_all_data', 'pg_read_server_files', 'pg_execute_server_program'))
ORDER BY rolname <> %(role)s::name, rolname
LIMIT 1;

-- name: readable
WITH RECURSIVE rests_on (upper, lower) AS (
    SELECT ev_class, refobjid
    FROM pg_rewrite w JOIN pg_depend d ON d.objid = w.oid
    WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass
      AND refobjid <> ev_class
    UNION SELECT inhparent, inhrelid FROM pg_inherits
), harmless AS (
    SELECT unnest(%(harmless)s::oid[]) AS oid
), source (oid) AS (
    -- Whatever the load has read, functions' tables included, and all that those rest on.
    SELECT relation FROM pg_locks JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND relpersistence <> 't' AND NOT relisshared
      AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema', 'pgveil')
      AND (relnamespace, relname) <> ('released'::regnamespace, %(view)s::name)
    UNION SELECT lower FROM source JOIN rests_on ON upper = oid
), private AS (
    SELECT oid, relname ~ '^job_[0-9]+_release$' AS is_release
    FROM pg_class
    WHERE relnamespace = 'pgveil'::regnamespace AND relkind = 'r'
), secret (oid) AS (
    -- Those, pgveil's tables, and every view or parent table over them.
    (SELECT oid FROM source WHERE oid NOT IN (SELECT oid FROM harmless)
     UNION SELECT oid FROM private WHERE NOT is_release)
    UNION SELECT upper FROM secret JOIN rests_on ON lower = oid
)
SELECT DISTINCT c.oid::regclass::text, c.relnamespace = 'pgveil'::regnamespace
FROM pg_class c, pg_roles r
WHERE c.oid IN ((SELECT oid FROM secret EXCEPT SELECT oid FROM harmless)
                UNION SELECT oid FROM private)
  AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND NOT (c.relnamespace = 'pgveil'::regnamespace AND relname ~ '^job_[0-9]+_tmp_')
  AND pg_has_role(%(role)s::name, r.oid, 'MEMBER')
  AND (r.oid = relowner OR has_any_column_privilege(r.oid, c.oid, 'SELECT'))
ORDER BY 2, 1;

-- name: other_releases
SELECT name FROM pgveil.jobs
JOIN pg_class c ON relname = name AND relnamespace = 'released'::regnamespace
WHERE id <> {job} AND has_any_column_privilege(%(role)s::name, c.oid, 'SELECT')
ORDER BY name;
