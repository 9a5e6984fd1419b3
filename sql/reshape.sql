-- Changing the columns of a release that readers already have, or replacing all its rows.

-- name: drop_row_index
-- A published table needs a replica identity for as long as rows are deleted from it.
ALTER TABLE {release} REPLICA IDENTITY FULL;
ALTER TABLE {release} DROP CONSTRAINT IF EXISTS {index.release_by_row};
DROP INDEX IF EXISTS pgveil.{index.release_by_row};

-- name: retype
ALTER TABLE {table} ALTER {column} TYPE {declaration} USING {column}::text::{type};

-- name: copy_out
COPY (SELECT {key}, item{and_values} FROM {upcoming} AS u {fragment.release_order}) TO STDOUT;

-- name: truncate
TRUNCATE {release};
DROP INDEX IF EXISTS pgveil.{index.release_by_item};

-- name: copy_in_frozen
COPY {release} ({key}, item{and_values}) FROM STDIN (FREEZE);

-- name: add_column
ALTER TABLE {release} ADD {column} {declaration};

-- name: drop_column
ALTER TABLE {release} DROP {column};
