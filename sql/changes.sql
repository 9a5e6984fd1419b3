-- The rows of a view that each run has changed, for `export --since`. Of an erased order, this keeps
-- what a partner must be told to erase it too, and none of its released columns.

-- name: create
CREATE TABLE {changes} (
    run_id bigint NOT NULL,
    {key_columns},
    item {item_declaration} NOT NULL,
    was_there boolean NOT NULL  -- before that run
);
CREATE INDEX ON {changes} (run_id);
ALTER TABLE {changes} REPLICA IDENTITY FULL;

-- name: log
INSERT INTO {changes} SELECT %(run)s, {key}, item, was_there FROM {tmp.differing};

-- name: last_expired
SELECT max(id) FROM pgveil.runs
WHERE job_id = {job} AND finished_at < now() - make_interval(days => %(days)s);

-- name: last_of_erased
-- The last run that has logged a transaction of which `purge` has just erased the rest.
SELECT max(run_id) FROM (SELECT *, {fragment.key_digest} AS digest FROM {changes}) AS k
WHERE {fragment.has_left} AND NOT EXISTS (SELECT 1 FROM {departed} WHERE key_digest = digest);

-- name: forget
DELETE FROM {changes} WHERE run_id <= %(run)s;

-- name: since
-- Each such row as it is now, and its removal if it was there then. So a row that came and went in
-- between is not shown. One that is there both times is shown if its columns may have changed.
(WITH logged AS NOT MATERIALIZED (
     SELECT DISTINCT ON ({key}, item) {key}, item, was_there
     FROM {changes} WHERE run_id > {run} ORDER BY {key}, item, run_id)
 SELECT {columns}, change
 FROM (SELECT {r.key}, r.item{and_values}, text 'add' AS change
       FROM logged l JOIN {release} r ON {r.key = l.key} AND r.item {item_equals} l.item
       WHERE {has_values} OR NOT was_there
       UNION ALL
       SELECT {key}, item{and_nulls}, 'remove' FROM logged l
       WHERE was_there AND ({has_values} OR NOT EXISTS (
           SELECT 1 FROM {release} r WHERE {r.key = l.key} AND r.item {item_equals} l.item))) AS both_kinds);

-- name: none
(SELECT {columns}, text '' AS change FROM {release} LIMIT 0);
