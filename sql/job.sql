-- A job's lock, and the tables that are its own.

-- name: make_private
CALL pgveil.make_private();

-- name: has
SELECT to_regclass(%(name)s) IS NOT NULL;

-- name: relations
-- The job's own tables and views whose names start a certain way.
SELECT relname::text, relkind = 'v'
FROM pg_class
WHERE relnamespace = 'pgveil'::regnamespace AND relkind IN ('r', 'v')
  AND starts_with(relname, %(prefix)s);

-- name: drop_tables
DROP TABLE IF EXISTS {tables};

-- name: drop_views
DROP VIEW IF EXISTS {tables};

-- name: vacuum
-- Autovacuum may never come round on a server that only lives for the run. TRUNCATE would block
-- readers. PostgreSQL reads the indexes only once enough rows are dead.
VACUUM (TRUNCATE false, SKIP_LOCKED) {tables};

-- name: vacuum_indexes
-- Dead index entries would show a reader which rows were taken back.
VACUUM (INDEX_CLEANUP ON, TRUNCATE false, SKIP_LOCKED) {tables};

-- name: lock
-- Held until the connection ends, however it ends. Its second number is random, so that nobody can
-- take it first. The lock on the job's row makes two commands look in turn.
SELECT FROM pgveil.jobs WHERE id = {job} FOR NO KEY UPDATE;
SELECT CASE WHEN {fragment.is_locked} THEN false
            ELSE pg_try_advisory_lock(1885828710 + {job}, %(token)s::integer) END;

-- name: unlock
-- A backend outlives its connection by a moment, in which the next command would find it locked.
SELECT pg_advisory_unlock_all();

-- name: is_locked
SELECT {fragment.is_locked};

-- name: tables_with_dead_rows
-- Those that this transaction has deleted from or updated; all of them if the server does not count.
-- A coordinator does not.
SELECT relname::text FROM pg_class
WHERE relnamespace = 'pgveil'::regnamespace AND relkind = 'r' AND starts_with(relname, %(prefix)s)
  AND (pg_stat_get_xact_tuples_deleted(oid) + pg_stat_get_xact_tuples_updated(oid) > 0
       OR current_setting('track_counts') = 'off' OR %(all)s);
