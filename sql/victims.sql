-- The scratch table "victims" holds every row of the loaded source that must not be released:
-- first those in the ledger, then those that this run chooses.

-- name: create
CREATE UNLOGGED TABLE {tmp.victims} (
    {key_columns},
    item_id integer,
    retracted boolean,
    new boolean,  -- chosen by this run
    in_ledger boolean DEFAULT false
);

-- name: recall
INSERT INTO {tmp.victims}
SELECT {key}, item_id, retracted, false, true FROM {ledger} v
WHERE EXISTS (
    SELECT FROM {transaction_items} t WHERE ({t.key}, t.item_id) = ({v.key}, v.item_id) OFFSET 0);
-- A victim that comes back under another of its names is the same victim.
INSERT INTO {tmp.victims}
SELECT {v.key}, other_id, bool_or(retracted), false
FROM {ledger} v JOIN {tmp.synonyms} USING (item_id)
JOIN {transaction_items} t ON ({t.key}, t.item_id) = ({v.key}, other_id)
WHERE NOT EXISTS (SELECT FROM {ledger} l WHERE ({l.key}, l.item_id) = ({v.key}, other_id))
  AND NOT EXISTS (SELECT FROM {release} r WHERE ({r.key}) = ({v.key}) AND r.item::text = other)
GROUP BY {v.key}, other_id;
ANALYZE {tmp.victims};

-- name: earlier
-- Those of sensitive transactions.
SELECT item_id, retracted, array_send(array_agg(rank))
FROM {tmp.victims} JOIN {sensitive_transactions} USING ({key})
GROUP BY item_id, retracted;

-- name: find_doubtful
-- In any other sensitive transaction, every row is either published or an earlier victim.
CREATE UNLOGGED TABLE {tmp.doubtful} AS
SELECT rank, {key} FROM {sensitive_transactions} WHERE {stale}
UNION ALL
SELECT rank, {key} FROM {sensitive_transactions} JOIN {pending} USING ({key}) WHERE NOT {stale};
ANALYZE {tmp.doubtful};

-- name: unpublished
-- The restrictive rows of those transactions that the release does not have in any spelling.
SELECT item_id, array_send(array_agg(rank))
FROM {source} AS s JOIN {tmp.restrictive} r USING (item_id) JOIN {tmp.doubtful} USING ({key})
WHERE NOT EXISTS (
    SELECT FROM {release} p
    JOIN pgveil.spellings spelt ON job_id = {job} AND spelt.name = p.item::text COLLATE "C"
    WHERE ({p.key}) = ({s.key}) AND spelt.item = r.item OFFSET 0)
GROUP BY item_id;

-- name: in_sight
-- The source's restrictive rows that a reader has: in the release alone, or in any copy.
(SELECT {key}, item, is_anchor
 FROM {transaction_items} t JOIN {tmp.restrictive} USING (item_id)
 WHERE NOT EXISTS (
     SELECT FROM {tmp.victims} v
     WHERE ({v.key}, v.item_id) = ({t.key}, t.item_id) AND NOT (retracted AND {merged})));

-- name: emptied
-- Transactions of which such a reader has no row.
SELECT count(*)
FROM (SELECT {key}, count(*) AS gone FROM {tmp.victims}
      WHERE NOT (retracted AND {merged}) GROUP BY {key}) v
JOIN {transactions} USING ({key})
WHERE gone = size;

-- name: any
SELECT EXISTS (SELECT FROM {tmp.victims});

-- name: any_retracted
SELECT EXISTS (SELECT FROM {tmp.victims} WHERE retracted);

-- name: create_chosen
CREATE UNLOGGED TABLE {tmp.chosen} (rank integer, item_id integer, retracted integer);

-- name: copy_chosen
COPY {tmp.chosen} FROM STDIN (FORMAT binary);

-- name: add_chosen
INSERT INTO {tmp.victims}
SELECT {key}, item_id, retracted = 1, true
FROM {tmp.chosen} JOIN {sensitive_transactions} USING (rank);
ANALYZE {tmp.victims};

-- name: by_item
SELECT name, count(*), count(*) FILTER (WHERE new), count(*) FILTER (WHERE new AND retracted)
FROM {tmp.victims} JOIN {items} USING (item_id)
GROUP BY name ORDER BY count(*) DESC, name;

-- name: lines_by_item
SELECT name, count(*){and_sums}
FROM {tmp.victims} JOIN {lines} USING ({key}, item_id) JOIN {items} USING (item_id)
GROUP BY name;

-- name: sum
-- Null unless every value is a plain number. Money and a file's text columns count too.
CASE WHEN bool_and({column}::text COLLATE "C" ~ {number})
     THEN sum(CASE WHEN {column}::text COLLATE "C" ~ {number} THEN {column}::text::numeric END) END;

-- name: sample_lines
-- Whole transactions, from the start of the key's order.
SELECT dense_rank() OVER (ORDER BY {key}){and_texts}
FROM {lines}
WHERE ({key}) IN (SELECT {key} FROM {transactions} ORDER BY {key} LIMIT %(transactions)s);

-- The ledger: every victim there has been, whether or not its row is still in the source.

-- name: create_ledger
CREATE TABLE {ledger} (
    {key_columns},
    item_id integer NOT NULL,
    -- It had been published, so old copies still show it.
    retracted boolean NOT NULL,
    run_id bigint NOT NULL
);

-- name: constrain_ledger
ALTER TABLE {ledger}
    ADD PRIMARY KEY ({key}, item_id), ADD FOREIGN KEY (item_id) REFERENCES {items};
ANALYZE {ledger};

-- name: ledger_size
SELECT count(*) FROM {ledger};

-- name: forget
DELETE FROM {ledger};

-- name: remember
INSERT INTO {ledger} SELECT {key}, item_id, retracted, %(run)s FROM {tmp.victims} WHERE NOT in_ledger;
