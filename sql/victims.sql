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
-- Rows that old copies show and the last release does not.
CREATE UNLOGGED TABLE {tmp.known} ({key_columns}, item_id integer, in_source boolean);

-- name: recall
INSERT INTO {tmp.victims}
SELECT {key}, item_id, false, false, true FROM {ledger} v
WHERE NOT retracted AND EXISTS (
    SELECT FROM {transaction_items} t WHERE {t.key = v.key} AND t.item_id = v.item_id OFFSET 0);
-- A victim that comes back under another of its names is the same victim.
INSERT INTO {tmp.victims}
SELECT DISTINCT {v.key}, other_id, false, false
FROM {ledger} v JOIN {tmp.synonyms} USING (item_id)
JOIN {transaction_items} t ON {t.key = v.key} AND t.item_id = other_id
WHERE NOT retracted
  AND NOT EXISTS (SELECT FROM {ledger} l WHERE {l.key = v.key} AND l.item_id = other_id)
  AND NOT EXISTS (SELECT FROM {release} r
                  WHERE {r.key = v.key} AND r.item::text COLLATE "C" = other);
ANALYZE {tmp.victims};
INSERT INTO {tmp.known}
SELECT {key}, item_id, EXISTS (
    SELECT FROM {transaction_items} t WHERE {t.key = v.key} AND t.item_id = v.item_id OFFSET 0)
FROM {ledger} v WHERE retracted;

-- name: analyze_known
ANALYZE {tmp.known};

-- name: earlier
-- The ledger's rows in sensitive transactions: whether each is known, and is in the source.
SELECT item_id, known, in_source, array_send(array_agg(rank))
FROM (SELECT {key}, item_id, false AS known, true AS in_source FROM {tmp.victims}
      UNION ALL SELECT {key}, item_id, true, in_source FROM {tmp.known}) AS v
JOIN {sensitive_transactions} s ON {s.key = v.key}
GROUP BY item_id, known, in_source;

-- name: find_doubtful
-- In any other sensitive transaction, every row is either published or in the ledger.
CREATE UNLOGGED TABLE {tmp.doubtful} AS
SELECT rank, {key} FROM {sensitive_transactions} WHERE {stale}
UNION ALL
SELECT rank, {s.key} FROM {sensitive_transactions} s JOIN {pending} p ON {p.key = s.key}
WHERE NOT {stale};
ANALYZE {tmp.doubtful};

-- name: unpublished
-- The restrictive rows of those transactions that the release does not have in any spelling.
SELECT item_id, array_send(array_agg(rank))
FROM {source} AS s JOIN {tmp.restrictive} r USING (item_id) JOIN {tmp.doubtful} d ON {d.key = s.key}
WHERE NOT EXISTS (
    SELECT FROM {release} p
    JOIN pgveil.spellings spelt ON {of_job} AND spelt.name = p.item::text COLLATE "C"
    WHERE {p.key = s.key} AND spelt.item = r.item OFFSET 0)
GROUP BY item_id;

-- name: in_sight
-- The restrictive rows of the source's transactions that a reader would have: in the release alone,
-- or in any copy.
(SELECT {key}, item, is_anchor
 FROM {transaction_items} t JOIN {tmp.restrictive} USING (item_id)
 WHERE NOT EXISTS (SELECT FROM {tmp.victims} v WHERE {v.key = t.key} AND v.item_id = t.item_id)
 UNION ALL
 SELECT {key}, item, is_anchor
 FROM {tmp.known} JOIN {tmp.restrictive} USING (item_id) WHERE {merged} AND NOT in_source);

-- name: emptied
-- Transactions of which such a reader would have no row.
SELECT count(*)
FROM (SELECT {key}, count(*) AS gone FROM {tmp.victims} GROUP BY {key}) v
JOIN {transactions} t ON {t.key = v.key}
WHERE gone = size AND NOT EXISTS (SELECT FROM {tmp.known} k WHERE {merged} AND {k.key = v.key});

-- name: any
SELECT EXISTS (SELECT FROM {tmp.victims});

-- name: any_absent
SELECT EXISTS (SELECT FROM {tmp.known} WHERE NOT in_source);

-- name: create_chosen
CREATE UNLOGGED TABLE {tmp.chosen} (rank integer, item_id integer, retracted integer, new integer);

-- name: copy_chosen
COPY {tmp.chosen} FROM STDIN (FORMAT binary);

-- name: add_chosen
INSERT INTO {tmp.victims}
SELECT {key}, item_id, retracted = 1, new = 1
FROM {tmp.chosen} JOIN {sensitive_transactions} USING (rank);
ANALYZE {tmp.victims};

-- name: by_item
SELECT name, count(*), count(*) FILTER (WHERE new), count(*) FILTER (WHERE new AND retracted)
FROM {tmp.victims} JOIN {items} USING (item_id)
GROUP BY name ORDER BY count(*) DESC, name;

-- name: lines_by_item
SELECT name, count(*){and_sums}
FROM {tmp.victims} v JOIN {items} USING (item_id)
JOIN {lines} l ON {l.key = v.key} AND l.item_id = v.item_id
GROUP BY name;

-- name: sum
-- Null unless every value is a plain number. Money and a file's text columns count too.
CASE WHEN bool_and({column}::text COLLATE "C" ~ {number})
     THEN sum(CASE WHEN {column}::text COLLATE "C" ~ {number} THEN {column}::text::numeric END) END;

-- name: sample_lines
-- Whole transactions, from the start of the key's order.
SELECT dense_rank() OVER (ORDER BY {l.key}){and_texts}
FROM (SELECT {key} FROM {transactions} ORDER BY {key} LIMIT %(transactions)s) AS t
JOIN {lines} l ON {l.key = t.key};
