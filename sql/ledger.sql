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
ALTER TABLE {ledger} ADD PRIMARY KEY ({key}, item_id);
ALTER TABLE {ledger} ADD FOREIGN KEY (item_id) REFERENCES {items};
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

-- name: create_nights
-- For the audit. A night's rows share their xmin with its row here, on whichever node they are.
CREATE TABLE {nights} (night integer PRIMARY KEY);

-- name: note_night
INSERT INTO {nights} SELECT coalesce(max(night), 0) + 1 FROM {nights};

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
CREATE UNLOGGED TABLE {tmp.leaving} AS
SELECT {key}, item_id,
       EXISTS (SELECT 1 FROM {transactions} t WHERE {t.key = l.key} OFFSET 0) AS transaction_stays
FROM (SELECT {key}, item_id
      FROM (SELECT {key}, item_id, false AS in_source
            FROM {release of pending} AS p JOIN {items} ON name = item::text COLLATE "C"
            UNION ALL SELECT {key}, item_id, true FROM {transaction_items of pending} AS s) AS sides
      GROUP BY {key}, item_id HAVING NOT bool_or(in_source)) AS l;
INSERT INTO {ledger} SELECT {key}, item_id, true, %(run)s FROM {tmp.leaving} WHERE transaction_stays
ON CONFLICT DO NOTHING;
INSERT INTO {departed} AS d
SELECT {fragment.key_digest}, {fragment.folded_key_digest}, item_ids, content
FROM (SELECT {key}, array_agg(item_id ORDER BY item_id) FILTER (WHERE known) AS item_ids,
             {fragment.content} AS content
      FROM (SELECT {key}, item_id, true AS known FROM {tmp.leaving} WHERE NOT transaction_stays
            UNION SELECT {key}, item_id, retracted FROM {ledger of pending} AS l
            WHERE NOT EXISTS (SELECT 1 FROM {transactions} t WHERE {t.key = l.key} OFFSET 0)) AS rows
      GROUP BY {key} HAVING bool_or(known)) AS gone
ORDER BY 1
ON CONFLICT (key_digest) DO UPDATE
SET item_ids = ARRAY(SELECT DISTINCT unnest(d.item_ids || excluded.item_ids));
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
DELETE FROM {ledger} l USING {pending} p
WHERE {l.key = p.key} AND retracted
  AND NOT EXISTS (SELECT 1 FROM {transactions} t WHERE {t.key = l.key} OFFSET 0);
RESET enable_hashjoin;
RESET enable_mergejoin;
SELECT count(*) FROM {tmp.leaving};

-- name: release_returning
-- Retracted rows that no target needs gone any longer.
DELETE FROM {ledger} l USING {tmp.known} k
WHERE in_source AND {k.key = l.key} AND k.item_id = l.item_id
  AND NOT EXISTS (SELECT 1 FROM {tmp.victims} v WHERE {v.key = k.key} AND v.item_id = k.item_id);

-- name: remember
INSERT INTO {ledger} SELECT {key}, item_id, retracted, %(run)s FROM {fragment.victims} AS v WHERE NOT in_ledger
ON CONFLICT DO NOTHING;

-- name: purge
-- Returns the number of transactions, of victims, and of all the ledger's rows that are forgotten.
DELETE FROM {waiting} k WHERE {fragment.has_left};
CREATE UNLOGGED TABLE {tmp.erased} AS
SELECT {key}, item_id, retracted, digest FROM {fragment.digested_ledger} AS k
WHERE {fragment.has_left}
  AND NOT EXISTS (SELECT 1 FROM {departed} WHERE key_digest = digest AND NOT {fragment.is_due});
DELETE FROM {ledger} l USING {tmp.erased} e WHERE {e.key = l.key} AND e.item_id = l.item_id;
WITH digests AS (DELETE FROM {departed} WHERE {fragment.is_due} RETURNING key_digest)
SELECT (SELECT count(*) FROM (TABLE digests UNION SELECT digest FROM {tmp.erased}) AS t),
       (SELECT count(*) FROM {tmp.erased} WHERE NOT retracted), (SELECT count(*) FROM {tmp.erased});

-- name: purge_pending
-- Transactions that have left since the last run, and of which the release has no row.
DELETE FROM {pending} k WHERE {fragment.has_left};

-- name: count_leaving
-- Transactions that the release has and the source does not.
SELECT count(*)
FROM (SELECT {key} FROM {release} GROUP BY {key}) AS p
WHERE NOT EXISTS (SELECT 1 FROM {transactions} t WHERE {t.key = p.key});

-- name: clear_statistics
-- The planner's statistics hold sample keys, and ANALYZE leaves those of an empty table alone.
ALTER TABLE {table} ALTER {column} TYPE {declaration};

-- name: renew_statistics
ANALYZE {ledger}, {release}, {pending}, {waiting}, {transactions},
    {transaction_items}, {lines_or_rows};

-- name: analyze
-- Statistics from when they were empty would make the planner choose nested loops.
ANALYZE {ledger} (retracted);
ANALYZE {departed} (content);
