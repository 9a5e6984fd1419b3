-- The job's policy, in the catalogue. Items are numbered in the round robin's order.

-- name: of_job
-- The shared tables' statistics may know only of other jobs. Shown the id, the planner would expect
-- one row of this job's, and choose nested loops over all its patterns.
job_id = (SELECT {job});

-- name: supports
SELECT name, support FROM {items};

-- name: equal_names
-- The lists of names that the item's type calls equal, among the source's items and the job's.
SELECT array_agg(name ORDER BY name)
FROM (SELECT name FROM {items} WHERE support > 0 OR pgveil.is_valid(name, %(type)s::regtype)
      UNION
      SELECT name FROM unnest(%(names)s::text[]) AS name
      WHERE pgveil.is_valid(name, %(type)s::regtype)
      OFFSET 0) AS names
GROUP BY name::{item_as_compared} HAVING count(*) > 1;

-- name: stored_items
SELECT s.name, array_remove(array_agg(spelt.name), NULL)
FROM pgveil.sensitivities s LEFT JOIN pgveil.spellings spelt USING (job_id, item)
WHERE {of_job} GROUP BY item, s.name ORDER BY item;

-- name: stored_patterns
SELECT pattern, label FROM pgveil.patterns WHERE {of_job} ORDER BY pattern;

-- name: stored_pattern_items
SELECT pattern, array_agg(item ORDER BY item)
FROM pgveil.pattern_items WHERE {of_job} GROUP BY pattern;

-- name: stored_targets
SELECT pattern, kind, numerator, denominator, antecedent
FROM pgveil.targets WHERE {of_job} ORDER BY pattern, target;

-- name: clear
DELETE FROM pgveil.patterns WHERE {of_job};
DELETE FROM pgveil.sensitivities WHERE {of_job};

-- name: copy
COPY {table} FROM STDIN;

-- name: list_synonyms
CREATE UNLOGGED TABLE {tmp.synonyms} AS
SELECT a.item_id, b.item_id AS other_id, b.name AS other
FROM unnest(%(ones)s::text[], %(others)s::text[]) AS pair (one, other)
JOIN {items} a ON a.name = one
JOIN {items} b ON b.name = other AND b.support > 0;
ANALYZE {tmp.synonyms};

-- name: prepare
CREATE UNLOGGED TABLE {tmp.restrictive} AS
SELECT item_id, item, name, support, false AS is_anchor
FROM pgveil.spellings JOIN {items} USING (name)
WHERE {of_job};
ANALYZE {tmp.restrictive};
-- Every itemset that a target depends on. Its anchor is its rarest item: only transactions that
-- hold the anchor need to be looked at.
CREATE UNLOGGED TABLE {tmp.itemsets} AS
WITH patterns AS (
    SELECT pattern, array_agg(item ORDER BY item) AS items
    FROM pgveil.pattern_items WHERE {of_job} GROUP BY pattern
), chance AS (
    SELECT items, unnest(items) AS item
    FROM patterns
    WHERE pattern IN (SELECT pattern FROM pgveil.targets WHERE {of_job} AND kind = 'chance')
), wanted AS (
    SELECT pattern, items FROM patterns
    UNION SELECT NULL, antecedent FROM pgveil.targets WHERE {of_job} AND kind = 'confidence'
    UNION SELECT NULL, array_remove(items, item) FROM chance
    UNION SELECT NULL, ARRAY[item] FROM chance
)
SELECT max(pattern) AS pattern, items,
       (array_agg(item ORDER BY support NULLS FIRST, item))[1] AS anchor
FROM (SELECT pattern, items, unnest(items) AS item FROM wanted) AS members
LEFT JOIN {tmp.restrictive} USING (item)
GROUP BY items;
ANALYZE {tmp.itemsets} (anchor, pattern);
UPDATE {tmp.restrictive} SET is_anchor = true WHERE item IN (SELECT anchor FROM {tmp.itemsets});
SELECT item_id, item, name, support FROM {tmp.restrictive} ORDER BY item_id;
