-- What a job's readers could read apart from their views.

-- name: roles
SELECT rolname::text FROM pg_roles;

-- name: own_views
SELECT oid FROM pg_class
WHERE relnamespace = 'released'::regnamespace
  AND relname IN (SELECT name FROM pgveil.views WHERE job_id = {job});

-- name: powers
-- Memberships count whether or not they are inherited, as a member can SET ROLE. Before
-- PostgreSQL 16, CREATEROLE lets a role join almost any other.
SELECT rolname::text,
       CASE WHEN rolsuper THEN 'is a superuser'
            WHEN rolreplication THEN 'has REPLICATION'
            WHEN rolcreaterole THEN 'has CREATEROLE'
            ELSE 'reaches past the privileges on tables' END
FROM pg_roles
WHERE pg_has_role({role}, oid, 'MEMBER')
  AND (rolsuper OR rolreplication
       OR rolcreaterole AND current_setting('server_version_num')::integer < 160000
       OR rolname IN ('pg_read_all_data', 'pg_write_all_data', 'pg_read_server_files',
                      'pg_write_server_files', 'pg_execute_server_program', 'rds_replication',
                      'rds_superuser', 'cloudsqlsuperuser', 'alloydbsuperuser', 'azure_pg_admin'))
ORDER BY rolname <> {role}, rolname
LIMIT 1;

-- name: readable
WITH {fragment.lineage}, harmless AS (
    SELECT unnest(%(harmless)s::oid[]) AS oid
), private AS (
    SELECT oid, relname ~ '^job_[0-9]+_release' AS is_release
    FROM pg_class
    WHERE relnamespace::regnamespace::text = 'pgveil' AND relkind = 'r'
), secret (oid) AS (
    -- Those, pgveil's tables, and every view or parent table over them.
    (SELECT oid FROM source WHERE oid NOT IN (SELECT oid FROM harmless)
     UNION SELECT oid FROM private WHERE NOT is_release)
    UNION SELECT upper FROM secret JOIN rests_on ON lower = oid
)
SELECT DISTINCT c.oid, c.relnamespace::regnamespace::text = 'pgveil'
FROM pg_class c, pg_roles r
WHERE c.oid IN ((SELECT oid FROM secret EXCEPT SELECT oid FROM harmless)
                UNION SELECT oid FROM private)
  AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND NOT (c.relnamespace::regnamespace::text = 'pgveil' AND relname ~ '^job_[0-9]+_tmp_')
  AND pg_has_role(%(role)s::name, r.oid, 'MEMBER')
  AND (r.oid = relowner
       OR has_any_column_privilege(r.oid, c.oid, 'SELECT') AND NOT (
           -- On a cluster, a view's reader has the columns of its table, but not the system's.
           c.oid IN (SELECT oid FROM private WHERE is_release)
           AND NOT EXISTS (SELECT FROM generate_series(-6, -1) AS number
                           WHERE has_column_privilege(r.oid, c.oid, number::smallint, 'SELECT'))
           AND EXISTS (SELECT FROM rests_on JOIN pg_class v ON v.oid = upper
                       WHERE lower = c.oid AND v.relnamespace = to_regnamespace('released')
                         AND has_table_privilege(%(role)s::name, upper, 'SELECT')))
       OR c.relnamespace::regnamespace::text = 'pgveil'
          AND has_table_privilege(r.oid, c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER'))
ORDER BY 2, 1;

-- name: readable_over
-- The views, at any depth, over one of the tables that views show.
WITH {fragment.lineage}, above (oid) AS (
    SELECT to_regclass(%(table)s)::oid UNION SELECT upper FROM above JOIN rests_on ON lower = oid
)
SELECT DISTINCT c.oid FROM above JOIN pg_class c USING (oid), pg_roles r
WHERE pg_has_role(%(role)s::name, r.oid, 'MEMBER')
  AND (r.oid = relowner OR has_any_column_privilege(r.oid, c.oid, 'SELECT'))
ORDER BY 1;

-- name: planted
-- The user's query or view is looked up on the user's search path, where a reader may have created
-- a function or an operator that fits it better than PostgreSQL's own.
SELECT pg_describe_object(refclassid, refobjid, 0), reader
FROM pg_rewrite w JOIN pg_depend ON (classid, objid) = ('pg_rewrite'::regclass, w.oid)
LEFT JOIN pg_proc f ON (refclassid, refobjid) = ('pg_proc'::regclass, f.oid)
LEFT JOIN pg_operator o ON (refclassid, refobjid) = ('pg_operator'::regclass, o.oid)
JOIN (SELECT oid, rolname::text AS reader FROM pg_roles WHERE rolname = ANY (%(readers)s::text[])) r
    ON pg_has_role(r.oid, coalesce(proowner, oprowner), 'MEMBER')
WHERE ev_class = %(relation)s::oid;

-- name: publications
SELECT DISTINCT pubname::text FROM pg_publication_tables
WHERE schemaname = 'pgveil' AND tablename !~ '^job_[0-9]+_release' ORDER BY 1;

-- name: subscribed
-- The publications that carry a table which one of the job's views shows.
SELECT DISTINCT pubname::text FROM pg_publication_tables
WHERE schemaname = 'pgveil' AND tablename ~ ('^job_' || {job} || '_release') ORDER BY 1;

-- name: compare
SELECT DISTINCT NULL::{declaration};

-- name: other_releases
SELECT DISTINCT j.name FROM pgveil.views v JOIN pgveil.jobs j ON j.id = job_id
JOIN pg_class c ON relname = v.name AND relnamespace = 'released'::regnamespace
WHERE job_id <> {job} AND has_any_column_privilege(%(role)s::name, c.oid, 'SELECT')
ORDER BY 1;
