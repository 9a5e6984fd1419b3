-- What the audit reads. {upcoming} is the release to audit: a view's rows, or those of a plan.

-- name: view_columns
SELECT * FROM {view} AS v LIMIT 0;

-- name: view_rows
-- Read through the view, as a reader would: someone may have edited the release.
(SELECT * FROM {view} AS v ({key}, item{and_values}) WHERE item IS NOT NULL);

-- name: is_negative
ltrim({column}::text COLLATE "C") ~ '^-[0-9.,]*[1-9]';

-- name: ages
-- A run inserts its rows with one statement, so they share an xmin, which freezing keeps. Its age
-- differs between a cluster's nodes, so it counts only for rows that are older than the nights' table.
(SELECT {key}, coalesce(-night, age) AS age
 FROM (SELECT {key}, max(age(xmin)) AS age FROM {release} GROUP BY {key}) AS r
 LEFT JOIN (SELECT age(xmin) AS age, max(night) AS night FROM {nights} GROUP BY 1) AS n USING (age));

-- name: no_ages
(SELECT {key}, 0 AS age FROM {transactions} WHERE false);

-- name: transactions
-- Each one's item ids in the source; its items in the release, each ended by a NUL; those of its
-- lines that are returns; its night, the last if it is yet to be published; its values as text.
SELECT coalesce(items, ''), coalesce(released, ''), returned, night, texts
FROM (SELECT {s.key or r.key}, items, released, returned, night, texts
      FROM (SELECT {key}, string_agg(int4send(item_id - 1), '') AS items
            FROM {rows} AS t GROUP BY {key}) AS s
      FULL JOIN (
          SELECT u.*, coalesce(-age::bigint, 2147483647) AS night
          FROM (SELECT {key}, string_agg(textsend(item::text) || '\x00'::bytea, '') AS released,
                       string_agg(textsend(item::text) || '\x00'::bytea, '')
                           FILTER (WHERE {conditions}) AS returned,
                       ARRAY[{columns}]::text[] AS texts
                FROM {upcoming} AS u GROUP BY {key}) AS u
          LEFT JOIN {key_table} AS a ON {a.key = u.key}) AS r ON {r.key = s.key}) AS both_sides
ORDER BY {key};

-- name: first_lines
-- Each with the number of its transaction.
SELECT dense_rank() OVER (ORDER BY {l.key}){and_texts}
FROM (SELECT * FROM {upcoming} AS u ORDER BY {key} LIMIT %(lines)s) AS l;

-- name: without_waiting
(SELECT {key}, item_id FROM {rows} AS t
 WHERE NOT EXISTS (SELECT 1 FROM {waiting} w WHERE {w.key = t.key} AND w.item_id = t.item_id));

-- name: source_lines
(SELECT {key}, {fragment.item}{and_values} FROM {lines_or_rows} r JOIN {items} USING (item_id));

-- name: source_before_pending
-- The source of the last run, once newer data is loaded. It differs only in pending transactions,
-- which then had their published rows and their victims.
(SELECT {key}, item_id FROM {transaction_items} t
 WHERE NOT EXISTS (SELECT 1 FROM {pending} p WHERE {p.key = t.key})
 UNION ALL
 SELECT {key}, item_id FROM {release of pending} AS r JOIN {items} ON name = item::text COLLATE "C"
 UNION ALL
 SELECT {key}, item_id FROM {ledger of pending} AS l
 WHERE NOT retracted OR EXISTS (
     SELECT 1 FROM {transaction_items} t WHERE {t.key = l.key} AND t.item_id = l.item_id OFFSET 0));

-- name: source_from_ledger
-- The same when any loaded transaction may differ: the release, and the victims of the transactions
-- that had not left.
(SELECT {key}, item_id FROM {release} JOIN {items} ON name = item::text COLLATE "C"
 UNION ALL
 SELECT {key}, item_id FROM {fragment.digested_ledger} AS l
 WHERE NOT retracted AND NOT EXISTS (SELECT 1 FROM {departed} WHERE key_digest = digest));
