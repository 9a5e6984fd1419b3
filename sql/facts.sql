-- What a release hands over and what it withholds, for the summary and the page to sign.

-- name: sample_lines
-- Whole transactions, from the start of the key's order.
SELECT dense_rank() OVER (ORDER BY {l.key}), item_id{and_texts}
FROM (SELECT {key} FROM {transactions} ORDER BY {key} LIMIT %(transactions)s) AS t
JOIN {lines} l ON {l.key = t.key};

-- name: withheld_by_item
SELECT name, 0, count(*){and_sums}
FROM {rows} AS v JOIN {items} USING (item_id)
JOIN {lines_or_rows} l ON {l.key = v.key} AND l.item_id = v.item_id
GROUP BY name;

-- name: ledger_by_item
-- The victims of the transactions that have not left.
SELECT name, count(*) FROM {fragment.digested_ledger} AS l JOIN {items} USING (item_id)
WHERE NOT retracted AND NOT EXISTS (SELECT 1 FROM {departed} WHERE key_digest = digest)
GROUP BY name;

-- name: released_by_item
SELECT {fragment.as_text}, 0, count(*){and_sums} FROM {upcoming} AS u GROUP BY 1;

-- name: holds_dates
SELECT bool_and(value ~ %(date)s)
FROM (SELECT {fragment.as_text} AS value FROM {upcoming} AS u
      WHERE {column}::text COLLATE "C" <> '' LIMIT 100) AS first_values;

-- name: span_of_dates
SELECT min(day), max(day)
FROM (SELECT left({column}::text COLLATE "C", 10) AS day FROM {upcoming} AS u GROUP BY 1) AS days
WHERE day ~ %(date)s;

-- name: planned
-- The release as a run would leave it. The release's own table may still lack a new column.
(SELECT {key}, {fragment.item}{and_values} FROM {lines_or_rows} r JOIN {items} USING (item_id)
 WHERE NOT EXISTS (SELECT 1 FROM {victims} v WHERE {v.key = r.key} AND v.item_id = r.item_id)
   AND NOT EXISTS (SELECT 1 FROM {waiting} w WHERE {w.key = r.key} AND w.item_id = r.item_id));
