-- What readers have been given, or have been denied, beyond what the release shows.

-- name: create
CREATE TABLE {ledger} (
    {key_columns},
    item_id integer NOT NULL,
    -- False for a victim that no reader has seen: it stays deleted for good. True for a row that
    -- old copies show: it was taken back, has left its transaction, or was deleted by hand.
    retracted boolean NOT NULL,
    run_id bigint NOT NULL
);

-- name: constrain
ALTER TABLE {ledger}
    ADD PRIMARY KEY ({key}, item_id), ADD FOREIGN KEY (item_id) REFERENCES {items};
ANALYZE {ledger};

-- name: create_departed
-- The published items of each transaction that has left the source. Its key and its released
-- columns are gone; a digest keyed with the job's secret tells it again if it comes back.
CREATE TABLE {departed} (
    key_digest bytea PRIMARY KEY,
    folded_digest bytea NOT NULL,  -- of the key without case and accents
    item_ids integer[] NOT NULL,
    content bigint NOT NULL,  -- a digest of its items, victims included
    left_on date NOT NULL DEFAULT current_date
);
CREATE INDEX ON {departed} (folded_digest);

-- name: size
SELECT count(*) FROM {ledger};

-- name: forget
DELETE FROM {ledger};
DELETE FROM {departed};

-- name: recall_returned
-- Their published rows go back into the ledger, until they are published again.
WITH returned AS MATERIALIZED {fragment.returned},
     recalled AS (DELETE FROM {departed} d USING returned r WHERE r.key_digest = d.key_digest)
INSERT INTO {ledger}
SELECT {key}, item_id, true, %(run)s
FROM (SELECT {key}, unnest(item_ids) AS item_id FROM returned) AS r
ON CONFLICT DO NOTHING;

-- name: remember_leaving
-- Published rows that the source no longer has go into the ledger or, if their whole transaction has
-- left, into "departed". Returns their number.
WITH leaving AS MATERIALIZED (
    SELECT {key}, item_id,
           EXISTS (SELECT FROM {transactions} t WHERE {t.key = l.key} OFFSET 0) AS transaction_stays
    FROM (SELECT {key}, item_id
          FROM {release of pending} AS p JOIN {items} ON name = item::text COLLATE "C"
          EXCEPT SELECT {key}, item_id FROM {transaction_items of pending} AS s) AS l
), into_ledger AS (
    INSERT INTO {ledger} SELECT {key}, item_id, true, %(run)s FROM leaving WHERE transaction_stays
    ON CONFLICT DO NOTHING
), out_of_ledger AS (
    DELETE FROM {ledger} l
    WHERE ctid = ANY (ARRAY(
        SELECT l.ctid FROM {pending} p,
            LATERAL (SELECT ctid FROM {ledger} l WHERE {l.key = p.key} AND retracted OFFSET 0) AS l
        WHERE NOT EXISTS (SELECT FROM {transactions} t WHERE {t.key = p.key} OFFSET 0)))
    RETURNING {key}, item_id
), gone AS (
    SELECT {key}, array_agg(item_id ORDER BY item_id) AS item_ids, {fragment.content} AS content
    FROM (TABLE out_of_ledger
          UNION SELECT {key}, item_id FROM leaving WHERE NOT transaction_stays) AS known
    GROUP BY {key}
), into_departed AS (
    INSERT INTO {departed} AS d
    SELECT {fragment.key_digest}, {fragment.folded_key_digest}, item_ids,
           content # (SELECT coalesce({fragment.content}, 0) FROM {ledger} l
                      WHERE {l.key = gone.key} AND NOT l.retracted)
    FROM gone ORDER BY 1
    ON CONFLICT (key_digest) DO UPDATE
    SET item_ids = ARRAY(SELECT DISTINCT unnest(d.item_ids || excluded.item_ids))
)
SELECT count(*) FROM leaving;

-- name: release_returning
-- Retracted rows that no target needs gone any longer.
DELETE FROM {ledger} l USING {tmp.known} k
WHERE in_source AND {k.key = l.key} AND k.item_id = l.item_id
  AND NOT EXISTS (SELECT FROM {tmp.victims} v WHERE {v.key = k.key} AND v.item_id = k.item_id);

-- name: remember
INSERT INTO {ledger} SELECT {key}, item_id, retracted, %(run)s FROM {fragment.victims} AS v WHERE NOT in_ledger
ON CONFLICT DO NOTHING;

-- name: purge
-- Returns the number of transactions, of victims, and of all the ledger's rows that are forgotten.
DELETE FROM {waiting} k WHERE {fragment.has_left};
WITH digests AS (
    DELETE FROM {departed} WHERE {fragment.is_due} RETURNING key_digest
), erased AS (
    DELETE FROM {ledger} k
    WHERE {fragment.has_left} AND (%(days)s = 0 OR NOT EXISTS (
        SELECT FROM {departed}
        WHERE key_digest = {fragment.key_digest} AND NOT {fragment.is_due}))
    RETURNING {key}, retracted
)
SELECT (SELECT count(*) FROM (TABLE digests UNION SELECT {fragment.key_digest} FROM erased) AS t),
       count(*) FILTER (WHERE NOT retracted), count(*)
FROM erased;

-- name: purge_pending
-- Transactions that have left since the last run, and of which the release has no row.
DELETE FROM {pending} k WHERE {fragment.has_left};

-- name: count_leaving
-- Transactions that the release has and the source does not.
SELECT count(*)
FROM (SELECT {key} FROM {release} GROUP BY {key}) AS p
WHERE NOT EXISTS (SELECT FROM {transactions} t WHERE {t.key = p.key});

-- name: clear_statistics
-- The planner's statistics hold sample keys, and ANALYZE leaves those of an empty table alone.
ALTER TABLE {table} ALTER {column} TYPE {declaration};

-- name: renew_statistics
ANALYZE {ledger}, {release}, {pending}, {waiting}, {transactions},
    {transaction_items}, {lines_or_rows};

-- name: analyze
-- Statistics from when they were empty would make the planner choose nested loops.
ANALYZE {ledger} (retracted), {departed} (content);
