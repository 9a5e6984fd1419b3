-- Bringing a job's own tables, which Alembic does not see, to the current version.

-- name: release_columns
SELECT attname::text, format_type(atttypid, atttypmod), nullif(attcollation, 0)::regcollation::text
FROM pg_attribute WHERE attrelid = %(table)s::regclass AND attnum > 0 AND NOT attisdropped;

-- name: rename_column
ALTER TABLE {table} RENAME {column} TO {new_name};

-- name: drop_trigger
DROP TRIGGER IF EXISTS mark_stale ON {release};
