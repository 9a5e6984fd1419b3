-- Signs that the source has given old transactions or items new names, under which the ledger
-- would not find its victims. {before} and {after} cover the transactions that may have changed.

-- name: before
-- Their rows as of the last run, published or not.
(SELECT {key}, unnest(array_agg(DISTINCT item::text COLLATE "C")) AS name
 FROM {published} AS p GROUP BY {key}
 UNION ALL SELECT {key}, name FROM {deleted} AS d JOIN {items} USING (item_id));

-- name: after
(SELECT {key}, name FROM {source} AS s JOIN {items} USING (item_id));

-- name: any_before
SELECT EXISTS (SELECT FROM {published} AS p) OR EXISTS (SELECT FROM {deleted} AS d);

-- name: ledger_items
SELECT name FROM {items} WHERE support = 0 AND item_id IN (SELECT item_id FROM {ledger});

-- name: renamed_item
-- An item has vanished, and nearly all the transactions that held it now hold a newcomer.
WITH holders AS MATERIALIZED (
    SELECT {key}, name AS old, count(*) OVER (PARTITION BY name) AS held
    FROM {before} AS b JOIN {transactions} USING ({key})
    WHERE name = ANY (%(vanished)s::text[])
), pairs AS MATERIALIZED (
    SELECT old, name, count(*) AS shared
    FROM holders JOIN {after} AS a USING ({key})
    GROUP BY old, name, held HAVING count(*) >= greatest(2, 0.9 * held)
)
SELECT old, name FROM pairs JOIN {items} i USING (name)
WHERE NOT EXISTS (SELECT FROM {release} WHERE item = name::{item_type})
  AND NOT EXISTS (SELECT FROM {ledger} l WHERE l.item_id = i.item_id)
ORDER BY shared::numeric / support DESC, old, name
LIMIT 1;

-- name: plain
-- A key's text without what spreadsheets and data frames change: case, padding, a trailing ".0".
regexp_replace(lower(btrim({column}::text COLLATE "C")), '^0+|\.0+$', '', 'g');

-- name: moved_transactions
-- Of the transactions that have lost their content: how many there are and how many have a twin
-- under another key; the same for those whose key is still in use; and how many have a twin whose
-- key is theirs, spelt another way.
WITH old AS (
    SELECT {key}, sum(hashtextextended(name, 0)) AS content FROM {before} AS b GROUP BY {key}
), new AS (
    SELECT {key}, sum(hashtextextended(name, 0)) AS content FROM {after} AS a GROUP BY {key}
), changed AS MATERIALIZED (
    SELECT ROW({plain_key})::text AS plain, old.content AS was, new.content AS now
    FROM old FULL JOIN new USING ({key}) WHERE old.content IS DISTINCT FROM new.content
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
