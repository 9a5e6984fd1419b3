-- What must be known before the catalogue is migrated. Everything else about it goes through
-- SQLAlchemy Core, in app/pgveil/catalogue.

-- name: exists
SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'pgveil' AND tablename = 'alembic_version');

-- name: revision
SELECT version_num::text FROM pgveil.alembic_version;

-- name: lock_schemas
-- Held to the end of the transaction by whoever migrates or grants on a schema.
LOCK pgveil.alembic_version IN SHARE ROW EXCLUSIVE MODE;
