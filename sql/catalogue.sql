-- The shared catalogue. Advisory locks use two classes: 1885828709 for the schemas, and
-- 1885828710 with a job's id.

-- name: exists
SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'pgveil' AND tablename = 'alembic_version');

-- name: revision
SELECT version_num::text FROM pgveil.alembic_version;

-- name: lock_schemas
-- Held to the end of the transaction by whoever migrates or grants on a schema.
SELECT pg_advisory_xact_lock(1885828709, 0);

-- name: add_job
INSERT INTO pgveil.jobs (name, secret)
SELECT %(name)s::text, %(secret)s
WHERE NOT EXISTS (SELECT FROM pgveil.jobs WHERE name = %(name)s::text)
ON CONFLICT DO NOTHING;

-- name: jobs
SELECT id, name, secret FROM pgveil.jobs WHERE name = coalesce(%(name)s::text, name) ORDER BY name;

-- name: lock_job
-- Held until the connection ends, however it ends.
SELECT pg_try_advisory_lock(1885828710, {job});

-- name: unlock_job
-- A backend outlives its connection by a moment, in which the next command would find it locked.
SELECT pg_advisory_unlock(1885828710, {job});

-- name: source
SELECT shape, fingerprint, digest, transactions, items, rows, skipped
FROM pgveil.sources WHERE job_id = {job};

-- name: save_source
DELETE FROM pgveil.sources WHERE job_id = {job};
INSERT INTO pgveil.sources
VALUES ({job}, %(shape)s, %(fingerprint)s, %(digest)s, %(transactions)s, %(items)s, %(rows)s,
        %(skipped)s);

-- name: release
SELECT run_id, shape, source_digest, source_transactions, ledger_size, stale, view_definition,
       readers, effect, policy_hash, finished_at, phases
FROM pgveil.releases r JOIN pgveil.runs ON runs.id = r.run_id
WHERE r.job_id = {job};

-- name: save_release
DELETE FROM pgveil.releases WHERE job_id = {job};
INSERT INTO pgveil.releases
SELECT job_id, %(run)s, shape, digest, transactions, (SELECT count(*) FROM {ledger}), false, '',
       ARRAY[]::text[], %(effect)s
FROM pgveil.sources WHERE job_id = {job};

-- name: save_view
UPDATE pgveil.releases
SET view_definition = %(definition)s, readers = %(readers)s::text[]
WHERE job_id = {job}
  AND (view_definition, readers) <> (%(definition)s, %(readers)s::text[]);

-- name: mark_stale
UPDATE pgveil.releases SET stale = true WHERE job_id = {job};

-- name: start_run
-- The caller holds the job's lock, so a run that still says "running" was killed.
UPDATE pgveil.runs SET outcome = 'interrupted' WHERE job_id = {job} AND outcome = 'running';
INSERT INTO pgveil.runs (job_id, started_at, outcome, policy_hash)
VALUES ({job}, clock_timestamp(), 'running', %(policy_hash)s)
RETURNING id;

-- name: finish_run
UPDATE pgveil.runs
SET finished_at = clock_timestamp(), outcome = %(outcome)s, counts = %(counts)s,
    phases = %(phases)s, error = %(error)s
WHERE id = %(run)s AND outcome = 'running';

-- name: runs
-- Newest first. A run that says "running" while nobody holds the job's lock was killed.
SELECT id, started_at, finished_at,
       CASE WHEN outcome = 'running' AND NOT EXISTS (
                SELECT FROM pg_locks
                WHERE locktype = 'advisory' AND classid = 1885828710 AND objid = {job}
                  AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
            THEN 'interrupted' ELSE outcome END,
       policy_hash, counts, phases, error
FROM pgveil.runs WHERE job_id = {job} ORDER BY id DESC LIMIT %(limit)s;

-- name: has
SELECT to_regclass(%(name)s) IS NOT NULL;

-- name: relations
-- The job's own tables and views whose names start a certain way.
SELECT relname::text, relkind = 'v'
FROM pg_class
WHERE relnamespace = 'pgveil'::regnamespace AND relkind IN ('r', 'v')
  AND starts_with(relname, %(prefix)s);

-- name: drop_tables
DROP TABLE IF EXISTS {names};

-- name: drop_views
DROP VIEW IF EXISTS {names};

-- name: drop_job
DELETE FROM pgveil.releases WHERE job_id = {job};
DELETE FROM pgveil.jobs WHERE id = {job};

-- name: vacuum
-- Autovacuum may never come round on a server that only lives for the run. TRUNCATE would block
-- readers, and dead index entries would show them which rows were taken back.
VACUUM (INDEX_CLEANUP ON, TRUNCATE false, SKIP_LOCKED) {names};
