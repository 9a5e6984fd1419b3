-- What a release hands over and what it withholds, for the summary and the page to sign.

-- name: sample_lines
-- Whole transactions, from the start of the key's order.
SELECT dense_rank() OVER (ORDER BY {l.key}), item_id{and_texts}
FROM (SELECT {key} FROM {transactions} ORDER BY {key} LIMIT %(transactions)s) AS t
JOIN {lines} l ON {l.key = t.key};

-- name: withheld_by_item
SELECT name, count(*){and_sums}
FROM {rows} AS v JOIN {items} USING (item_id)
JOIN {lines_or_rows} l ON {l.key = v.key} AND l.item_id = v.item_id
GROUP BY name;
