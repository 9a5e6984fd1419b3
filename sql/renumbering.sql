-- Signs that old transactions are back under new keys, where the ledger cannot find their victims.
-- A transaction's content is a digest of its items, and duplicates are transactions of equal content.

-- name: any_before
SELECT EXISTS (SELECT 1 FROM {release of pending} AS p LIMIT 1)
    OR EXISTS (SELECT 1 FROM {ledger of pending} AS l LIMIT 1) OR EXISTS (SELECT 1 FROM {departed});

-- name: find_rewritten
-- The transactions whose content differs from what it was when they were last in the source.
CREATE UNLOGGED TABLE {tmp.rewritten} AS
SELECT {key}, max(was) AS was, max(now) AS now
FROM (SELECT {key}, {fragment.content} AS was, NULL::bigint AS now
      FROM {fragment.rows_before} AS b GROUP BY {key} HAVING bool_or(known)
      UNION ALL SELECT {key}, content, NULL FROM {fragment.returned} AS r
      UNION ALL SELECT {key}, NULL, {fragment.content}
      FROM {transaction_items of pending} AS s GROUP BY {key}) AS sides
GROUP BY {key} HAVING max(was) IS DISTINCT FROM max(now);
ANALYZE {tmp.rewritten} ({key});

-- name: moved_transactions
-- Of the transactions that have lost their content: how many there are and how many have a duplicate
-- under another key; the same for those whose key is still in use; and how many have a duplicate whose
-- key is theirs, spelt another way.
WITH changed AS MATERIALIZED (
    SELECT ROW({columns})::text AS plain, was, now FROM {tmp.rewritten}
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
                              INTERSECT SELECT plain, now FROM changed) AS duplicates)
FROM contents;

-- name: turnover
-- How many distinct contents have left, tonight or earlier, and have arrived, so many times each.
-- If asked for distinctive ones, a content that some unchanged transaction has too is
-- left out.
SELECT gone, came, count(*)
FROM (SELECT count(*) FILTER (WHERE side = 'gone') AS gone,
             count(*) FILTER (WHERE side = 'came') AS came
      FROM (SELECT was, 'gone' FROM {tmp.rewritten}
            UNION ALL SELECT now, 'came' FROM {tmp.rewritten}
            UNION ALL SELECT content, 'gone'
            FROM (SELECT key_digest, content FROM {departed}
                  EXCEPT SELECT key_digest, content FROM {fragment.returned} AS r) AS still_away
            UNION ALL SELECT {fragment.content}, 'stayed' FROM {transaction_items} t
            WHERE %(distinctive)s
              AND NOT EXISTS (SELECT 1 FROM {tmp.rewritten} r WHERE {r.key = t.key})
            GROUP BY {key}) AS sides (content, side)
      WHERE content IS NOT NULL GROUP BY content HAVING NOT bool_or(side = 'stayed')) AS contents
GROUP BY gone, came;
