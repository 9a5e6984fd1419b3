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
CREATE TABLE IF NOT EXISTS {departed} (
    key_digest bytea PRIMARY KEY,
    item_ids integer[] NOT NULL,
    content bigint NOT NULL  -- a digest of its items, victims included
);

-- name: key_digest
substr(sha256((SELECT secret FROM pgveil.jobs WHERE id = {job})
              || textsend(ROW({key_texts})::text)), 1, 16);

-- name: content
bit_xor(hashint4extended(item_id, 0));

-- name: size
SELECT count(*) FROM {ledger};

-- name: forget
DELETE FROM {ledger};
DELETE FROM {departed};

-- name: find_returned
CREATE UNLOGGED TABLE {tmp.returned} AS
SELECT {key}, d.* FROM {changed} AS t JOIN {departed} d ON key_digest = {key_digest}
WHERE EXISTS (SELECT FROM {departed});
ANALYZE {tmp.returned} ({key}, key_digest);

-- name: recall_returned
-- Any other row of theirs is simply published again.
DELETE FROM {departed} d USING {tmp.returned} r WHERE r.key_digest = d.key_digest;
INSERT INTO {ledger}
SELECT {key}, item_id, true, %(run)s
FROM (SELECT {key}, unnest(item_ids) AS item_id FROM {tmp.returned}) AS r
WHERE item_id IN (SELECT item_id FROM {tmp.restrictive})
   OR NOT EXISTS (SELECT FROM {transaction_items} t
                  WHERE {t.key = r.key} AND t.item_id = r.item_id OFFSET 0)
ON CONFLICT DO NOTHING;

-- name: remember_leaving
-- Published rows that the source no longer has. Returns their number.
CREATE UNLOGGED TABLE {tmp.leaving} AS
SELECT DISTINCT {key}, item_id
FROM {published} AS p JOIN {items} i ON name = item::text COLLATE "C"
WHERE NOT EXISTS (SELECT FROM {source} AS s WHERE {s.key = p.key} AND s.item_id = i.item_id);
ANALYZE {tmp.leaving};
INSERT INTO {ledger}
SELECT {key}, item_id, true, %(run)s FROM {tmp.leaving} l
WHERE EXISTS (SELECT FROM {transactions} t WHERE {t.key = l.key})
ON CONFLICT DO NOTHING;
WITH retracted AS (
    DELETE FROM {ledger} l
    WHERE retracted AND NOT EXISTS (SELECT FROM {transactions} t WHERE {t.key = l.key} OFFSET 0)
    RETURNING {key}, item_id
), gone AS (
    SELECT {key}, array_agg(item_id ORDER BY item_id) AS item_ids, {content} AS content
    FROM (TABLE retracted
          UNION SELECT {key}, item_id FROM {tmp.leaving} l
          WHERE NOT EXISTS (SELECT FROM {transactions} t WHERE {t.key = l.key})) AS known
    GROUP BY {key}
)
INSERT INTO {departed} AS d
SELECT {key_digest}, item_ids,
       content # (SELECT coalesce({content}, 0) FROM {ledger} l
                  WHERE {l.key = gone.key} AND NOT l.retracted)
FROM gone ORDER BY 1
ON CONFLICT (key_digest) DO UPDATE
SET item_ids = ARRAY(SELECT DISTINCT unnest(d.item_ids || excluded.item_ids));
SELECT count(*) FROM {tmp.leaving};

-- name: count_departed
SELECT count(*) FROM {departed};

-- name: departed_rows
(SELECT key_digest, item, is_anchor
 FROM (SELECT key_digest, unnest(item_ids) AS item_id FROM {departed}) AS d
 JOIN {tmp.restrictive} USING (item_id));

-- name: release_returning
-- Retracted rows that no target needs gone any longer.
DELETE FROM {ledger} l USING {tmp.known} k
WHERE in_source AND {k.key = l.key} AND k.item_id = l.item_id
  AND NOT EXISTS (SELECT FROM {tmp.victims} v WHERE {v.key = k.key} AND v.item_id = k.item_id);

-- name: remember
INSERT INTO {ledger} SELECT {key}, item_id, retracted, %(run)s FROM {tmp.victims} WHERE NOT in_ledger
ON CONFLICT DO NOTHING;

-- name: has_left
-- Of a transaction "k": neither the source nor the release has it.
NOT EXISTS (SELECT FROM {transactions} t WHERE {t.key = k.key})
AND NOT EXISTS (SELECT FROM {release} r WHERE {r.key = k.key});

-- name: purge
-- Returns the number of transactions and of victims that are forgotten.
DELETE FROM {pending} k WHERE {has_left};
DELETE FROM {sensitive_transactions} k WHERE {has_left};
WITH erased AS (DELETE FROM {ledger} k WHERE {has_left} RETURNING {key}, retracted),
     digests AS (DELETE FROM {departed} RETURNING key_digest),
     counted AS (UPDATE pgveil.releases SET ledger_size = ledger_size - (SELECT count(*) FROM erased)
                 WHERE job_id = {job})
SELECT (SELECT count(*) FROM (TABLE digests UNION SELECT {key_digest} FROM erased) AS transactions),
       (SELECT count(*) FROM erased WHERE NOT retracted);

-- name: count_leaving
-- Transactions that the release has and the source does not.
SELECT count(*)
FROM (SELECT {key} FROM {published} AS p GROUP BY {key}) AS p
WHERE NOT EXISTS (SELECT FROM {transactions} t WHERE {t.key = p.key});

-- name: clear_statistics
-- The planner's statistics hold sample keys, and ANALYZE leaves those of an empty table alone.
ALTER TABLE {table} ALTER {column} TYPE {declaration};

-- name: renew_statistics
ANALYZE {ledger}, {release}, {pending}, {sensitive_transactions}, {transactions},
    {transaction_items}, {lines};
