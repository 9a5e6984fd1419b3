-- Signs that the source has given old transactions or items new names, under which the ledger
-- would not find its victims. {before} and {source} cover the transactions that may have changed.

-- name: before
-- Their rows as of the last run, and whether each had been published.
(SELECT {key}, item_id, true AS known
 FROM (SELECT {key}, unnest(array_agg(DISTINCT item::text COLLATE "C")) AS name
       FROM {published} AS p GROUP BY {key}) AS p
 JOIN {items} USING (name)
 UNION ALL SELECT {key}, item_id, retracted FROM {deleted} AS d);

-- name: any_before
SELECT EXISTS (SELECT FROM {published} AS p) OR EXISTS (SELECT FROM {deleted} AS d)
    OR EXISTS (SELECT FROM {departed});

-- name: ledger_items
SELECT name FROM {items} WHERE support = 0 AND item_id IN (SELECT item_id FROM {ledger});

-- name: renamed_item
-- An item has vanished, and nearly all the transactions that held it now hold a newcomer.
WITH holders AS MATERIALIZED (
    SELECT {b.key}, name AS old, count(*) OVER (PARTITION BY name) AS held
    FROM {before} AS b JOIN {items} USING (item_id) JOIN {transactions} t ON {t.key = b.key}
    WHERE name = ANY (%(vanished)s::text[])
), pairs AS MATERIALIZED (
    SELECT old, item_id, count(*) AS shared
    FROM holders h JOIN {source} AS s ON {s.key = h.key}
    GROUP BY old, item_id, held HAVING count(*) >= greatest(2, 0.9 * held)
)
SELECT old, name FROM pairs JOIN {items} i USING (item_id)
WHERE NOT EXISTS (SELECT FROM {release} WHERE item {item_equals} name::{item_type})
  AND NOT EXISTS (SELECT FROM {ledger} l WHERE l.item_id = i.item_id)
ORDER BY shared::numeric / support DESC, old, name
LIMIT 1;

-- name: plain
-- A key's text without what spreadsheets and data frames change: case, padding, a trailing ".0".
regexp_replace(lower(btrim({column}::text COLLATE "C")), '^0+|\.0+$', '', 'g');

-- name: find_rewritten
-- The transactions whose content differs from what it was when they were last in the source.
CREATE UNLOGGED TABLE {tmp.rewritten} AS
SELECT {key}, max(was) AS was, max(now) AS now
FROM (SELECT {key}, {content} AS was, NULL::bigint AS now
      FROM {before} AS b GROUP BY {key} HAVING bool_or(known)
      UNION ALL SELECT {key}, content, NULL FROM {tmp.returned}
      UNION ALL SELECT {key}, NULL, {content} FROM {source} AS s GROUP BY {key}) AS sides
GROUP BY {key} HAVING max(was) IS DISTINCT FROM max(now);
ANALYZE {tmp.rewritten} ({key});

-- name: moved_transactions
-- Of the transactions that have lost their content: how many there are and how many have a twin
-- under another key; the same for those whose key is still in use; and how many have a twin whose
-- key is theirs, spelt another way.
WITH changed AS MATERIALIZED (
    SELECT ROW({plain_key})::text AS plain, was, now FROM {tmp.rewritten}
), contents AS (
    SELECT count(*) FILTER (WHERE side = 'left') AS gone,
           count(*) FILTER (WHERE side = 'shifted') AS shifted,
           count(*) FILTER (WHERE side = 'came') AS came
    FROM (SELECT was, CASE WHEN now IS NULL THEN 'left' ELSE 'shifted' END FROM changed
          UNION ALL SELECT now, 'came' FROM changed) AS sides (content, side)
    WHERE content IS NOT NULL GROUP BY content
)
SELECT coalesce(sum(gone + shifted), 0), coalesce(sum(least(gone + shifted, came)), 0),
       coalesce(sum(shifted), 0), coalesce(sum(least(shifted, came)), 0),
       (SELECT count(*) FROM (SELECT plain, was FROM changed WHERE was IS NOT NULL
                              INTERSECT SELECT plain, now FROM changed) AS twins)
FROM contents;

-- name: turnover
-- How many distinct contents have left, tonight or earlier, and have arrived, so many times each.
-- With {distinctive}, a content that some unchanged transaction has too is left out.
SELECT gone, came, count(*)
FROM (SELECT count(*) FILTER (WHERE side = 'gone') AS gone,
             count(*) FILTER (WHERE side = 'came') AS came
      FROM (SELECT was, 'gone' FROM {tmp.rewritten}
            UNION ALL SELECT now, 'came' FROM {tmp.rewritten}
            UNION ALL SELECT content, 'gone' FROM {departed} d
            WHERE NOT EXISTS (SELECT FROM {tmp.returned} r WHERE r.key_digest = d.key_digest)
            UNION ALL SELECT {content}, 'stayed' FROM {transaction_items} t
            WHERE {distinctive} AND NOT EXISTS (SELECT FROM {tmp.rewritten} r WHERE {r.key = t.key})
            GROUP BY {key}) AS sides (content, side)
      WHERE content IS NOT NULL GROUP BY content HAVING NOT bool_or(side = 'stayed')) AS contents
GROUP BY gone, came;
