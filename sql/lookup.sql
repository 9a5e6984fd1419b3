-- The paper's lookup tables (steps 1 and 2), built from one pass over the loaded source.

-- name: create
-- Ranks count from 0 in the paper's order: falling degree, falling size, rising id.
CREATE UNLOGGED TABLE {sensitive_transactions} (
    rank integer PRIMARY KEY,
    {key_columns},
    degree integer NOT NULL CHECK (degree > 0),
    size integer NOT NULL CHECK (size > 0)
);
CREATE UNLOGGED TABLE {pattern_transactions} (
    pattern integer PRIMARY KEY,
    support integer NOT NULL CHECK (support > 0),
    ranks integer[] NOT NULL
);
CREATE UNLOGGED TABLE {item_transactions} (
    item_id integer PRIMARY KEY REFERENCES {items},
    ranks integer[] NOT NULL
);
ALTER TABLE {pattern_transactions} ALTER ranks SET STORAGE EXTERNAL;
ALTER TABLE {item_transactions} ALTER ranks SET STORAGE EXTERNAL;

-- name: create_inputs
-- The restrictive items, and every itemset that a target depends on. An itemset's anchor is its
-- rarest item: only transactions that hold the anchor need to be looked at.
CREATE UNLOGGED TABLE {tmp.restrictive} (
    item_id integer,
    item integer,  -- the number in the policy of the item, or of one of its groups
    spellings text[] COLLATE "C",  -- all the item's names
    is_anchor boolean
);
CREATE UNLOGGED TABLE {tmp.itemsets} (pattern integer, items integer[], anchor integer);

-- name: copy_restrictive
COPY {tmp.restrictive} FROM STDIN;

-- name: copy_itemsets
COPY {tmp.itemsets} FROM STDIN;

-- name: analyze_inputs
ANALYZE {tmp.restrictive} (item_id, item, is_anchor);
ANALYZE {tmp.itemsets} (anchor, pattern);

-- name: build
-- Rows come nearly in order, so sorting them beats hashing. The outer join loses no row, and keeps
-- the planner from counting the filter twice.
SET LOCAL enable_hashagg = off;
CREATE UNLOGGED TABLE {tmp.candidates} AS
SELECT {key}, array_agg(item_id) AS item_ids, array_agg(item) AS items
FROM (SELECT {key}, item_id FROM {rows} AS r
      -- A row that has left a transaction can still complete a pattern, for whoever kept it.
      UNION ALL SELECT {key}, item_id FROM {tmp.known} WHERE NOT in_source) AS r
LEFT JOIN {tmp.restrictive} USING (item_id)
WHERE item_id = ANY (%(restrictive)s::integer[])
GROUP BY {key}
HAVING count(*) >= %(shortest)s AND bool_or(is_anchor);
RESET enable_hashagg;
ANALYZE {tmp.candidates} ({key});
SET LOCAL enable_nestloop = off;
CREATE UNLOGGED TABLE {tmp.found} AS
WITH held AS (
    SELECT {key}, array_agg(pattern) AS patterns
    FROM (SELECT {key}, items, unnest(items) AS anchor,
                 generate_series(1, cardinality(items)) AS place FROM {tmp.candidates}) c
    JOIN {tmp.itemsets} i USING (anchor)
    -- An item can be there twice, in two spellings or as two members.
    WHERE c.items @> i.items AND pattern IS NOT NULL AND place = array_position(c.items, anchor)
    GROUP BY {key}
), measured AS (
    SELECT {h.key}, patterns, item_ids, cardinality(patterns) AS degree, size, position
    FROM held h
    JOIN {tmp.candidates} c ON {c.key = h.key}
    JOIN {transactions} t ON {t.key = h.key}
)
SELECT row_number() OVER (ORDER BY degree DESC, size DESC, position, {key})::integer - 1 AS rank, *
FROM measured;
RESET enable_nestloop;
DELETE FROM {sensitive_transactions};
DELETE FROM {pattern_transactions};
DELETE FROM {item_transactions};
INSERT INTO {sensitive_transactions} SELECT rank, {key}, degree, size FROM {tmp.found};
INSERT INTO {pattern_transactions}
SELECT pattern, count(*), array_agg(rank ORDER BY rank)
FROM (SELECT rank, unnest(patterns) AS pattern FROM {tmp.found}) AS pairs GROUP BY pattern;
INSERT INTO {item_transactions}
SELECT item_id, array_agg(DISTINCT rank ORDER BY rank)
FROM (SELECT rank, unnest(item_ids) AS item_id FROM {tmp.found}) AS pairs GROUP BY item_id;
ANALYZE {sensitive_transactions} (rank, {key});

-- name: sizes
SELECT array_send(array_agg(size ORDER BY rank)) FROM {sensitive_transactions};

-- name: pattern_holders
SELECT pattern, array_send(ranks) FROM {pattern_transactions};

-- name: item_holders
SELECT item_id, array_send(ranks) FROM {item_transactions} ORDER BY item_id;

-- name: count_itemsets
-- For the planner: the support of each itemset among {baskets}.
DROP TABLE IF EXISTS {tmp.counted};
SET LOCAL enable_hashagg = off;
CREATE UNLOGGED TABLE {tmp.counted} AS SELECT items FROM {baskets} AS b;
RESET enable_hashagg;
SET LOCAL enable_nestloop = off;
WITH baskets AS (SELECT items, count(*) AS times FROM {tmp.counted} GROUP BY items)
SELECT i.items, sum(times)::bigint
FROM (SELECT items, times, unnest(items) AS anchor,
             generate_series(1, cardinality(items)) AS place FROM baskets) b
JOIN {tmp.itemsets} i USING (anchor)
WHERE b.items @> i.items AND place = array_position(b.items, anchor)
GROUP BY i.items;
RESET enable_nestloop;
