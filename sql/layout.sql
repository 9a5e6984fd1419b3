-- Bringing a job's own tables, which Alembic does not see, to the current layout.

-- name: version
SELECT layout FROM pgveil.jobs WHERE id = {job};

-- name: save_version
UPDATE pgveil.jobs SET layout = %(layout)s WHERE id = {job};

-- name: release_columns
SELECT attname::text, format_type(atttypid, atttypmod), nullif(attcollation, 0)::regcollation::text
FROM pg_attribute WHERE attrelid = %(table)s::regclass AND attnum > 0 AND NOT attisdropped;

-- name: rename_column
ALTER TABLE {table} RENAME {column} TO {new_name};

-- name: save_release
UPDATE pgveil.releases
SET shape = %(shape)s, unfinished_digest = %(unfinished_digest)s,
    view_definition = coalesce(%(definition)s, view_definition)
WHERE job_id = {job};

-- name: save_source
UPDATE pgveil.sources SET shape = %(shape)s WHERE job_id = {job};

-- name: forget_source
DELETE FROM pgveil.sources WHERE job_id = {job};
