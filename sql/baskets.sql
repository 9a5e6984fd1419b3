-- Whole transactions for the miner, a row each.

-- name: disable_hashagg
-- The planner underrates the number of transactions, and a hash table that spills is very slow.
SET LOCAL enable_hashagg = off;

-- name: reset_hashagg
RESET enable_hashagg;

-- name: names
-- Ids count from 1 without a gap.
SELECT name FROM {items} ORDER BY item_id;

-- name: source_only
SELECT items FROM ({fragment.packed_source}) AS source;

-- name: source_with_victims
-- Also the items that earlier runs withheld from a transaction, and its rank or -1.
SELECT items, coalesce(withheld, ''), coalesce(rank, -1)
FROM ({fragment.packed_source}) AS source
LEFT JOIN (
    SELECT {key}, string_agg(int4send(item_id - 1), '') AS withheld
    FROM (SELECT {key}, item_id FROM {tmp.victims}
          UNION ALL SELECT {key}, item_id FROM {table} AS v
          UNION ALL SELECT {key}, item_id FROM {waiting}) AS v
    GROUP BY {key}) AS earlier ON {earlier.key = source.key}
LEFT JOIN {tmp.found} s ON {s.key = source.key}
ORDER BY {source.key};

-- name: released_names
-- Read through the view, as a reader would: someone may have edited the release.
SELECT item::text FROM (SELECT DISTINCT {item_as_spelt} AS item FROM {view} AS v ({key}, item)) AS items
WHERE item IS NOT NULL;

-- name: release_only
SELECT released FROM ({fragment.packed_release}) AS release;
