-- The shared catalogue.

-- name: exists
SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'pgveil' AND tablename = 'alembic_version');

-- name: revision
SELECT version_num::text FROM pgveil.alembic_version;

-- name: lock_schemas
-- Held to the end of the transaction by whoever migrates or grants on a schema.
LOCK pgveil.alembic_version IN SHARE ROW EXCLUSIVE MODE;

-- name: add_job
INSERT INTO pgveil.jobs (name, secret, layout)
SELECT %(name)s::text, %(secret)s, %(layout)s
WHERE NOT EXISTS (SELECT FROM pgveil.jobs WHERE name = %(name)s::text)
ON CONFLICT DO NOTHING;

-- name: jobs
SELECT id, name, secret, layout FROM pgveil.jobs
WHERE name = coalesce(%(name)s::text, name) ORDER BY name;

-- name: is_locked
-- A job's lock is an advisory lock whose first number stands for the job. Any role can take such a
-- lock, so only one that may act as the job's role counts.
EXISTS (
    SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND objsubid = 2 AND classid = 1885828710 + {job}
      AND database = datid AND datname = current_database()
      AND (usename = session_user OR pg_has_role(
          usesysid, (SELECT relowner FROM pg_class WHERE oid = 'pgveil.jobs'::regclass), 'MEMBER')));

-- name: lock_job
-- Held until the connection ends, however it ends. Its second number is random, so that nobody can
-- take it first. The lock on the job's row makes two commands look in turn.
SELECT FROM pgveil.jobs WHERE id = {job} FOR NO KEY UPDATE;
SELECT CASE WHEN {is_locked} THEN false
            ELSE pg_try_advisory_lock(1885828710 + {job}, %(token)s::integer) END;

-- name: unlock_job
-- A backend outlives its connection by a moment, in which the next command would find it locked.
SELECT pg_advisory_unlock_all();

-- name: source
SELECT shape, fingerprint, digest, transactions, items, rows, skipped, unfinished_digest
FROM pgveil.sources WHERE job_id = {job};

-- name: save_source
DELETE FROM pgveil.sources WHERE job_id = {job};
INSERT INTO pgveil.sources
VALUES ({job}, %(shape)s, %(fingerprint)s, %(digest)s, %(transactions)s, %(items)s, %(rows)s,
        %(skipped)s, %(unfinished_digest)s);

-- name: release
SELECT run_id, shape, source_digest, source_transactions, ledger_size, stale, view_definition,
       readers, effect, policy_hash, finished_at, phases, counts, unfinished_digest, job_file,
       time_zone
FROM pgveil.releases r JOIN pgveil.runs ON runs.id = r.run_id
WHERE r.job_id = {job};

-- name: save_release
DELETE FROM pgveil.releases WHERE job_id = {job};
INSERT INTO pgveil.releases
SELECT job_id, %(run)s, shape, digest, transactions, (SELECT count(*) FROM {ledger}), false, '',
       ARRAY[]::text[], %(effect)s, unfinished_digest, NULL, current_setting('TimeZone')
FROM pgveil.sources WHERE job_id = {job};

-- name: save_view
UPDATE pgveil.releases
SET view_definition = %(definition)s, readers = %(readers)s::text[], job_file = %(job_file)s
WHERE job_id = {job}
  AND (view_definition, readers, job_file)
      IS DISTINCT FROM (%(definition)s, %(readers)s::text[], %(job_file)s);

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
    phases = %(phases)s, error = %(error)s, warnings = %(warnings)s::text[], holds = %(holds)s,
    approval = %(approval)s
WHERE id = %(run)s AND outcome = 'running';

-- name: note_approval
UPDATE pgveil.runs
SET approved_by = format('%%s as %%s', %(user)s::text, session_user), approved_at = started_at
WHERE id = %(run)s;

-- name: runs
-- Newest first. A run that says "running" while nobody holds the job's lock was killed.
SELECT id, started_at, finished_at,
       CASE WHEN outcome = 'running' AND NOT {is_locked} THEN 'interrupted' ELSE outcome END,
       policy_hash, counts, phases, error, coalesce(warnings, ARRAY[]::text[]),
       coalesce(holds, '[]'), approval, approved_by, approved_at
FROM pgveil.runs WHERE job_id = {job} ORDER BY id DESC LIMIT %(limit)s;

-- name: origins
SELECT origin FROM pgveil.origins WHERE job_id = {job};

-- name: save_origins
DELETE FROM pgveil.origins WHERE job_id = {job} AND origin <> ALL (%(origins)s::text[]);
INSERT INTO pgveil.origins
SELECT {job}, name,
       %(may_be_first)s AND NOT EXISTS (SELECT FROM pgveil.origins WHERE origin = name AND is_first)
FROM unnest(%(origins)s::text[]) AS name
WHERE name NOT IN (SELECT origin FROM pgveil.origins WHERE job_id = {job})
ORDER BY name;

-- name: jobs_on_origins
-- A release of pgveil 0.1.0 has no origin on record, so its content stands in.
SELECT name, origin FROM pgveil.origins JOIN pgveil.jobs ON id = job_id
WHERE job_id <> {job} AND origin = ANY (%(origins)s::text[])
UNION ALL
SELECT name, 'the same data' FROM pgveil.releases JOIN pgveil.jobs ON id = job_id
WHERE job_id <> {job} AND job_file IS NULL AND source_digest = %(digest)s
ORDER BY 1, 2;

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
