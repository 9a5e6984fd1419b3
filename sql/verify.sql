-- The recount. It looks at rows and targets only: not at the lookups, the victims or the strategy.

-- name: restrictive_rows
-- Matched by the name that the reader sees.
(SELECT {key}, spelt.item, is_anchor
 FROM {rows} AS r LEFT JOIN {tmp.restrictive} spelt ON r.item::text COLLATE "C" = spelt.name
 WHERE r.item {item_equals} ANY (%(names)s::{item_type}[]));

-- name: count
-- The support of every itemset that a target depends on, among rows of (key, item number).
DROP TABLE IF EXISTS {tmp.counted}, {tmp.counts};
SET LOCAL enable_hashagg = off;
CREATE UNLOGGED TABLE {tmp.counted} AS
SELECT array_agg(item) AS items FROM {rows} AS r GROUP BY {key}
HAVING bool_or(is_anchor) AND count(*) >= (SELECT min(cardinality(items)) FROM {tmp.itemsets});
RESET enable_hashagg;
SET LOCAL enable_nestloop = off;
CREATE UNLOGGED TABLE {tmp.counts} AS
WITH baskets AS (
    SELECT items, count(*) AS times FROM {tmp.counted} GROUP BY items
), held AS (
    SELECT i.items, sum(times) AS support
    FROM (SELECT items, times, unnest(items) AS anchor,
                 generate_series(1, cardinality(items)) AS place FROM baskets) b
    JOIN {tmp.itemsets} i USING (anchor)
    -- An item can be there twice, on two lines or in two spellings.
    WHERE b.items @> i.items AND place = array_position(b.items, anchor)
    GROUP BY i.items
)
SELECT pattern, items, coalesce(support, 0) AS support
FROM {tmp.itemsets} LEFT JOIN held USING (items);
RESET enable_nestloop;
ANALYZE {tmp.counts} (pattern);

-- name: counts
SELECT items, support::bigint FROM {tmp.counts};

-- name: judge
-- Each pattern's support, and whether it meets all its targets. The arithmetic is exact.
WITH seen AS (
    SELECT count(*)::numeric AS n FROM (SELECT FROM {rows} AS r GROUP BY {key}) AS transactions
), at_chance AS (
    SELECT DISTINCT pattern
    FROM (SELECT *, unnest(items) AS y FROM {tmp.counts}
          WHERE pattern IN (
              SELECT pattern FROM pgveil.targets WHERE {of_job} AND kind = 'chance')) p
    JOIN (SELECT items, support FROM {tmp.counts}) rest ON rest.items = array_remove(p.items, y)
    JOIN (SELECT items, support FROM {tmp.counts}) one ON one.items = ARRAY[y]
    WHERE (SELECT n FROM seen) * p.support <= rest.support * one.support
)
SELECT p.pattern, p.support::bigint,
       bool_and(coalesce(p.support = 0 OR CASE kind
           WHEN 'count' THEN p.support < numerator
           WHEN 'share' THEN p.support * denominator < numerator * (SELECT n FROM seen)
           WHEN 'confidence' THEN p.support * denominator < numerator * side.support
           WHEN 'chance' THEN p.pattern IN (SELECT pattern FROM at_chance)
       END, false))
FROM {tmp.counts} p
JOIN pgveil.targets t ON {of_job} AND t.pattern = p.pattern
LEFT JOIN {tmp.counts} side ON side.items = t.antecedent
GROUP BY p.pattern, p.support
ORDER BY p.pattern;
