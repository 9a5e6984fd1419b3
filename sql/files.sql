-- The files that a source is loaded from, so that only new or changed ones are parsed.

-- name: create
CREATE UNLOGGED TABLE {files} (
    file_id integer PRIMARY KEY,
    name text NOT NULL,
    stamp text,  -- while it stays the same, the file is not even hashed
    digest text NOT NULL,
    size bigint NOT NULL,
    can_grow boolean NOT NULL,  -- it is text, and its last line is whole
    runs bigint NOT NULL,  -- of adjacent lines with one key
    skipped bigint NOT NULL,
    reading text NOT NULL  -- a digest of the job's keys that say how it is read
);

-- name: all
SELECT * FROM {files} ORDER BY file_id;

-- name: forget_all
DELETE FROM {files};

-- name: copy
COPY {files} FROM STDIN;

-- name: create_lines
-- What each file says of each transaction, since one can span several. A row is a run of lines.
CREATE UNLOGGED TABLE {file_lines} (
    file_id integer NOT NULL, position bigint NOT NULL, {key_columns}, items text[] NOT NULL{and_lists});

-- name: index_lines
CREATE INDEX ON {file_lines} ({key});
CREATE INDEX ON {file_lines} (file_id, position);
ANALYZE {file_lines} (file_id, position, {key});

-- name: copy_lines
COPY {file_lines} FROM STDIN;

-- name: create_read
CREATE UNLOGGED TABLE {tmp.read} ({key_columns});

-- name: remove_all
DELETE FROM {file_lines};

-- name: remove
WITH removed AS (DELETE FROM {file_lines} WHERE file_id = ANY (%(files)s::integer[]) RETURNING {key})
INSERT INTO {tmp.read} SELECT DISTINCT {key} FROM removed;

-- name: note_added
INSERT INTO {tmp.read}
SELECT {key} FROM {file_lines} WHERE file_id = %(file)s AND position >= %(position)s
EXCEPT SELECT {key} FROM {tmp.read} ORDER BY {key};

-- name: analyze_read
ANALYZE {tmp.read};

-- name: lines
(SELECT position, {key}, unnest(items) COLLATE "C" AS item{and_unnested} FROM {table} AS f);

-- name: spanning
-- How many of the transactions there are, and how many are in several files.
SELECT count(*), count(*) FILTER (WHERE spans)
FROM (SELECT min(file_id) < max(file_id) AS spans FROM {table} AS f GROUP BY {key}) AS transactions;

-- name: respelt
CASE WHEN right({column}, 2) = '.0' THEN left({column}, -2) ELSE {column} || '.0' END;

-- name: float_key
-- A whole number that the files also have in its other spelling.
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
SELECT cell
FROM (SELECT {column}, {columns} FROM {table} AS k
      WHERE CASE WHEN %(is_part)s OR right({column}, 2) = '.0' THEN {column} ~ '^[0-9]+([.]0)?$' END
      OFFSET 0) AS r (cell, {key})
JOIN {file_lines} f ON {f.key = r.key}
LIMIT 1;
RESET enable_hashjoin;
RESET enable_mergejoin;
