-- The scratch table "victims" holds every row of the working set that must not be released: first
-- those in the ledger, then those that this run chooses.

-- name: create
DROP TABLE IF EXISTS {tmp.victims}, {tmp.known};
CREATE UNLOGGED TABLE {tmp.victims} (
    {key_columns},
    item_id integer,
    retracted boolean,
    new boolean,  -- chosen by this run
    in_ledger boolean DEFAULT false,
    waits boolean DEFAULT false  -- no victim: it is withheld until its item is in the product list
);
-- Rows that old copies show and the last release does not.
CREATE UNLOGGED TABLE {tmp.known} ({key_columns}, item_id integer, in_source boolean);
ANALYZE {tmp.known};

-- name: recall
INSERT INTO {tmp.victims}
SELECT {key}, item_id, false, false, true FROM {rows} AS v
WHERE NOT retracted AND EXISTS (
    SELECT 1 FROM {transaction_items} t WHERE {t.key = v.key} AND t.item_id = v.item_id OFFSET 0);
-- A victim that comes back under another of its names is the same victim.
INSERT INTO {tmp.victims}
SELECT DISTINCT {v.key}, other_id, false, false
FROM {rows} AS v
JOIN unnest(%(item_ids)s::integer[], %(other_ids)s::integer[], %(others)s::text[])
    AS synonyms (item_id, other_id, other) USING (item_id)
WHERE NOT retracted
  AND EXISTS (SELECT 1 FROM {transaction_items} t
              WHERE {t.key = v.key} AND t.item_id = other_id OFFSET 0)
  AND NOT EXISTS (SELECT 1 FROM {ledger} l WHERE {l.key = v.key} AND l.item_id = other_id OFFSET 0)
  AND NOT EXISTS (SELECT 1 FROM {release} r
                  WHERE {r.key = v.key} AND r.item::text COLLATE "C" = other OFFSET 0);
ANALYZE {tmp.victims};
INSERT INTO {tmp.known}
SELECT {key}, item_id, EXISTS (
    SELECT 1 FROM {transaction_items} t WHERE {t.key = v.key} AND t.item_id = v.item_id OFFSET 0)
FROM {rows} AS v WHERE retracted;
ANALYZE {tmp.known};

-- name: earlier
-- The ledger's rows in sensitive transactions: whether each is known, and is in the source.
SELECT item_id, known, in_source, string_agg(int4send(rank), '')
FROM (SELECT {key}, item_id, false AS known, true AS in_source FROM {tmp.victims}
      UNION ALL SELECT {key}, item_id, true, in_source FROM {tmp.known}) AS v
JOIN {tmp.found} s ON {s.key = v.key}
GROUP BY item_id, known, in_source, rank >> 20;

-- name: unpublished
-- The restrictive rows of sensitive transactions that the release does not have in any spelling. In
-- a transaction that is not pending, every row is either published or in the ledger.
SELECT item_id, string_agg(int4send(rank), '')
FROM (SELECT rank, {s.key} FROM {tmp.found} s
      JOIN {pending} p ON {p.key = s.key} {fragment.fence}) AS s
CROSS JOIN LATERAL (SELECT item_id FROM {transaction_items} t WHERE {t.key = s.key} OFFSET 0) AS t
JOIN {restrictive} r USING (item_id)
WHERE NOT EXISTS (
    SELECT 1 FROM (SELECT item::text COLLATE "C" AS name FROM {release} p
                 WHERE {p.key = s.key} OFFSET 0) AS p
    WHERE p.name = ANY (r.spellings))
GROUP BY item_id, rank >> 20;

-- name: emptied
-- Transactions of which a reader would have no row: in the release alone, or in all copies.
SELECT count(*)
FROM (SELECT {key}, count(*) AS gone FROM {tmp.victims} GROUP BY {key}) v,
     LATERAL (SELECT size FROM {transactions} t WHERE {t.key = v.key} OFFSET 0) AS t
WHERE gone = size
  AND NOT (%(all_copies)s AND EXISTS (SELECT 1 FROM {tmp.known} k WHERE {k.key = v.key}));

-- name: any_absent
SELECT EXISTS (SELECT 1 FROM {tmp.known} WHERE NOT in_source LIMIT 1);

-- name: add_chosen
INSERT INTO {tmp.victims}
SELECT {key}, item_id, retracted = 1, new = 1
FROM unnest(%(ranks)s::integer[], %(item_ids)s::integer[], %(retracted)s::integer[],
            %(new)s::integer[]) AS chosen (rank, item_id, retracted, new)
JOIN {tmp.found} USING (rank);
ANALYZE {tmp.victims};

-- name: add_elsewhere
-- Victims of "chance" in new transactions that hold no pattern: every spelling of every member.
CREATE UNLOGGED TABLE {tmp.chosen} AS
SELECT {key}, item FROM unnest(%(numbers)s::integer[], %(items)s::integer[]) AS chosen (number, item)
JOIN {fragment.numbered} AS n USING (number) ORDER BY {key};
ANALYZE {tmp.chosen};
INSERT INTO {tmp.victims}
SELECT DISTINCT {t.key}, item_id, false, true
FROM (SELECT t.*, item FROM {tmp.chosen} c,
      LATERAL (SELECT * FROM {transaction_items} t WHERE {t.key = c.key} OFFSET 0) AS t
      {fragment.fence}) AS t
JOIN {restrictive} USING (item_id, item)
WHERE NOT EXISTS (SELECT 1 FROM {tmp.victims} v WHERE {v.key = t.key} AND v.item_id = t.item_id);
ANALYZE {tmp.victims};

-- name: new_by_item
SELECT name, count(*), count(*) FILTER (WHERE retracted)
FROM {tmp.victims} JOIN {items} USING (item_id) WHERE new GROUP BY name;
