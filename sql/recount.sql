-- The recount, which stands between every strategy and the release. It reads the release's rows and
-- the policy in the catalogue. It shares no statement with the lookups or the planner, and reads none
-- of their tables.

-- name: create
-- The supports in the release. The empty itemset counts the transactions.
DROP TABLE IF EXISTS {recounts};
CREATE UNLOGGED TABLE {recounts} (
    dimension integer NOT NULL,  -- 0 for the whole release; 1 to 3 hold for one run only
    cut text COLLATE "C" NOT NULL,
    items integer[] NOT NULL,
    support bigint NOT NULL,
    PRIMARY KEY (dimension, cut, items)
);

-- name: forget_all
DELETE FROM {recounts};

-- name: supports
SELECT items, support FROM {recounts} WHERE dimension = 0;

-- name: names
-- The names under which a reader sees the restrictive items, with their numbers in the policy or
-- those of their groups.
SET LOCAL enable_nestloop = off;
WITH {fragment.recount_itemsets}
SELECT name, item, item IN (SELECT rarest FROM itemsets),
       (SELECT min(cardinality(items)) FROM itemsets)
FROM names WHERE support > 0 OR pgveil.is_valid(name, %(type)s::regtype);
RESET enable_nestloop;

-- name: gather
-- The restrictive items of each transaction.
DROP TABLE IF EXISTS {tmp.recounted};
SET LOCAL enable_hashagg = off;
SET LOCAL enable_mergejoin = off;
CREATE UNLOGGED TABLE {tmp.recounted} AS
SELECT {key}, array_agg(number) AS items
FROM {upcoming} AS r
LEFT JOIN unnest(%(names)s::text[], %(numbers)s::integer[], %(rarest)s::boolean[])
    AS names (name, number, is_rarest) ON name = r.item::text COLLATE "C"
WHERE r.item {item_equals} ANY (%(typed_names)s::{item_type}[])
GROUP BY {key} HAVING bool_or(is_rarest) AND count(*) >= %(shortest)s;
RESET enable_hashagg;
RESET enable_mergejoin;

-- name: add
-- Count those transactions in, or out.
SET LOCAL enable_nestloop = off;
WITH {fragment.recount_itemsets}
INSERT INTO {recounts} AS r
SELECT 0, '', i.items, %(sign)s * count(*)
FROM (SELECT items, unnest(items) AS rarest, generate_series(1, cardinality(items)) AS place
      FROM {tmp.recounted}) b
JOIN itemsets i USING (rarest)
-- An item can be there twice, on two lines, in two spellings or as two members.
WHERE b.items @> i.items AND place = array_position(b.items, i.rarest)
GROUP BY i.items
UNION ALL SELECT 0, '', ARRAY[]::integer[], %(sign)s * %(transactions)s::bigint
ON CONFLICT (dimension, cut, items) DO UPDATE SET support = r.support + excluded.support;
RESET enable_nestloop;

-- name: count_transactions
SELECT count(*) FROM (SELECT {key} FROM {upcoming} AS r GROUP BY {key}) AS transactions;

-- name: judge
-- Each pattern's support, and whether it meets all its targets. The arithmetic is exact.
SET LOCAL enable_nestloop = off;
WITH {fragment.recount_itemsets}, counts AS MATERIALIZED (
    SELECT items, coalesce(support, 0)::numeric AS support
    FROM itemsets LEFT JOIN (SELECT * FROM {recounts} WHERE dimension = 0) AS r USING (items)
), seen AS (
    SELECT support::numeric AS n FROM {recounts} WHERE dimension = 0 AND cardinality(items) = 0
), at_chance AS (
    SELECT DISTINCT pattern
    FROM chance JOIN counts whole USING (items)
    JOIN counts rest ON rest.items = array_remove(chance.items, y)
    JOIN counts one ON one.items = ARRAY[y]
    WHERE (SELECT n FROM seen) * whole.support <= rest.support * one.support
)
SELECT p.support::bigint,
       bool_and(coalesce(p.support = 0 OR CASE kind
           WHEN 'count' THEN p.support < numerator
           WHEN 'share' THEN p.support * denominator < numerator * (SELECT n FROM seen)
           WHEN 'confidence' THEN p.support * denominator < numerator * side.support
           WHEN 'chance' THEN at_chance.pattern IS NOT NULL
       END, false))
FROM patterns JOIN counts p USING (items) JOIN targets t USING (pattern)
LEFT JOIN at_chance USING (pattern)
LEFT JOIN counts side ON side.items = t.antecedent
GROUP BY pattern, p.support
ORDER BY pattern;
RESET enable_nestloop;

-- name: gather_cuts
-- Each transaction, with its restrictive items and its cut in each dimension. The key_table has this
-- night's new transactions.
DROP TABLE IF EXISTS {tmp.divided};
SET LOCAL enable_hashagg = off;
SET LOCAL enable_mergejoin = off;
CREATE UNLOGGED TABLE {tmp.divided} AS
SELECT {key}, items, %(is_whole)s OR is_new AS is_judged,
       {shared_cuts} || own_cuts AS cuts
FROM (SELECT {key}, bool_or(is_new) AS is_new, ARRAY[]::text[] {and_cuts} AS own_cuts,
             coalesce(array_agg(number) FILTER (WHERE number IS NOT NULL), ARRAY[]::integer[]) AS items
      FROM (SELECT u.*, n.key_1 IS NOT NULL AS is_new
            FROM {upcoming} AS u LEFT JOIN {key_table} AS n ON {n.key = u.key}) AS t
      LEFT JOIN unnest(%(names)s::text[], %(numbers)s::integer[]) AS names (name, number)
          ON name = t.item::text COLLATE "C"
      GROUP BY {key}) AS transactions;
RESET enable_hashagg;
RESET enable_mergejoin;

-- name: cuts_of_whole
-- Stretches of the key's order can only be told in the whole release.
ARRAY[((row_number() OVER (ORDER BY {key}) - 1) * 4 / count(*) OVER ())::text,
      ((row_number() OVER (ORDER BY {key}) - 1) * 16 / count(*) OVER ())::text, is_new::text];

-- name: cuts_of_night
ARRAY[NULL, NULL, CASE WHEN is_new THEN 'true' END];

-- name: add_cuts
-- Count those transactions in, or out: in the whole release, and in each of their cuts.
SET LOCAL enable_nestloop = off;
WITH {fragment.recount_itemsets}, held AS (
    SELECT ARRAY[]::integer[] AS items, cuts, count(*) AS times FROM {tmp.divided} GROUP BY cuts
    UNION ALL
    SELECT i.items, cuts, count(*)
    FROM (SELECT items, cuts, unnest(items) AS rarest, generate_series(1, cardinality(items)) AS place
          FROM {tmp.divided}) b
    JOIN itemsets i USING (rarest)
    WHERE b.items @> i.items AND place = array_position(b.items, i.rarest)
    GROUP BY i.items, cuts
)
INSERT INTO {recounts} AS r
SELECT dimension, cut, items, %(sign)s * sum(times)
FROM (SELECT generate_series(0, cardinality(cuts)) AS dimension, unnest(text '' || cuts) AS cut,
             items, times FROM held) AS cells
WHERE cut IS NOT NULL GROUP BY dimension, cut, items
ON CONFLICT (dimension, cut, items) DO UPDATE SET support = r.support + excluded.support;
RESET enable_nestloop;

-- name: forget_tonight
DELETE FROM {recounts} WHERE dimension BETWEEN 1 AND 3;

-- name: judge_cuts
-- The patterns with a chance target that are far from chance in some cut, whichever item is set
-- against the rest.
SET LOCAL enable_nestloop = off;
WITH {fragment.recount_itemsets}, judged AS (
    SELECT DISTINCT generate_subscripts(cuts, 1) AS dimension, unnest(cuts) AS cut
    FROM (SELECT DISTINCT cuts FROM {tmp.divided} WHERE is_judged) AS d
), held AS MATERIALIZED (
    SELECT items, dimension, r.cut, support::float8
    FROM judged j, LATERAL (SELECT items, cut, support FROM {recounts} r
                            WHERE r.dimension = j.dimension AND r.cut = j.cut COLLATE "C" OFFSET 0) r
    WHERE support > 0
), sizes AS (
    SELECT dimension, cut, support AS n FROM held WHERE cardinality(items) = 0
), compared AS (
    SELECT pattern, y, cardinality(chance.items) AS length, coalesce(whole.support, 0) AS observed,
           one.support * rest.support / n AS expected,
           (1 - one.support / n) * (1 - rest.support / n) AS dispersion
    FROM chance
    JOIN held rest ON rest.items = array_remove(chance.items, y)
    JOIN held one ON (one.items, one.dimension, one.cut) = (ARRAY[y], rest.dimension, rest.cut)
    JOIN sizes ON (sizes.dimension, sizes.cut) = (rest.dimension, rest.cut)
    LEFT JOIN held whole
        ON (whole.items, whole.dimension, whole.cut) = (chance.items, rest.dimension, rest.cut)
)
SELECT pattern FROM compared
WHERE expected >= %(least_expected)s
  AND abs(observed - expected) > %(deviations)s * sqrt(expected * dispersion) + 1
GROUP BY pattern, length HAVING count(DISTINCT y) = length
ORDER BY pattern;
RESET enable_nestloop;
