-- The paper's lookup tables (steps 1 and 2), and the totals that a run leaves for the next.

-- name: create
DROP TABLE IF EXISTS {sensitive_transactions}, {pattern_transactions}, {item_transactions},
    {victims}, {restrictive}, {itemsets};
CREATE UNLOGGED TABLE {sensitive_transactions} (
    {key_columns},
    degree integer NOT NULL CHECK (degree > 0),
    size integer NOT NULL CHECK (size > 0),
    useful_deletions integer NOT NULL,  -- its victims that lie in an occurrence
    PRIMARY KEY ({key})
);
CREATE UNLOGGED TABLE {pattern_transactions} (
    {key_columns},
    pattern integer NOT NULL,
    in_source boolean NOT NULL,  -- false if only a row that has left completes it
    PRIMARY KEY ({key}, pattern)
);
-- The paper's lookup by item, kept for people to query. No statement reads it.
CREATE UNLOGGED TABLE {item_transactions} (
    {key_columns}, item_id integer NOT NULL, PRIMARY KEY ({key}, item_id));
-- The source's rows that the release lacks.
CREATE UNLOGGED TABLE {victims} (
    {key_columns},
    item_id integer NOT NULL,
    retracted boolean NOT NULL,
    lines integer NOT NULL,
    sums numeric[] NOT NULL,  -- of the quantities among the released columns
    PRIMARY KEY ({key}, item_id)
);
CREATE INDEX ON {victims} ({key}) WHERE retracted;
CREATE UNLOGGED TABLE {restrictive} (
    item_id integer NOT NULL,
    item integer NOT NULL,  -- the number in the policy of the item, or of one of its groups
    spellings text[] COLLATE "C" NOT NULL,  -- all the item's names
    is_anchor boolean NOT NULL
);
-- Every itemset that a target depends on. Its anchor is its rarest item: only transactions that hold
-- the anchor need to be looked at. The empty itemset has none, and counts all transactions.
CREATE UNLOGGED TABLE {itemsets} (
    pattern integer, items integer[] NOT NULL, anchor integer, in_all_copies bigint);

-- name: has_totals
SELECT EXISTS (SELECT 1 FROM {itemsets} WHERE in_all_copies IS NOT NULL);

-- name: restrictive
SELECT item_id, item FROM {restrictive};

-- name: has_history
-- Whether an earlier run has published or deleted a row of any of these items.
-- Asked for only one row, the planner would hope to meet it early in a scan of the whole release.
SELECT (SELECT count(*) > 0 FROM {release} WHERE item {item_equals} ANY (ARRAY(
            SELECT CASE WHEN pgveil.is_valid(name, %(type)s::regtype) THEN name END::{item_type}
            FROM {items} WHERE item_id = ANY (%(item_ids)s::integer[]))))
    OR EXISTS (SELECT 1 FROM {ledger} WHERE item_id = ANY (%(item_ids)s::integer[]) LIMIT 1)
    OR EXISTS (SELECT 1 FROM {departed} WHERE item_ids && %(item_ids)s::integer[]);

-- name: clear_inputs
DELETE FROM {restrictive};
DELETE FROM {itemsets};

-- name: copy_restrictive
COPY {restrictive} FROM STDIN;

-- name: copy_itemsets
COPY {itemsets} FROM STDIN;

-- name: analyze_inputs
ANALYZE {restrictive} (item_id, item, is_anchor);
ANALYZE {itemsets} (anchor, pattern);

-- name: in_all_copies
SELECT items, in_all_copies FROM {itemsets};

-- name: build
-- The sensitive transactions of the working set, ranked from 0 in the paper's order: falling degree,
-- falling size, and then first appearance in a file, or else the key.
-- Rows come nearly in order, so sorting them beats hashing. The outer join loses no row, and keeps
-- the planner from counting the filter twice.
DROP TABLE IF EXISTS {tmp.candidates}, {tmp.found};
SET LOCAL enable_hashagg = off;
CREATE UNLOGGED TABLE {tmp.candidates} AS
SELECT {key}, array_agg(item_id) AS item_ids, array_agg(item) AS items
FROM (SELECT {key}, item_id FROM {rows} AS r
      -- A row that has left a transaction can still complete a pattern, for whoever kept it.
      UNION ALL SELECT {key}, item_id FROM {tmp.known} WHERE NOT in_source) AS r
LEFT JOIN {restrictive} USING (item_id)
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
    JOIN {itemsets} i USING (anchor)
    -- An item can be there twice, in two spellings or as two members.
    WHERE c.items @> i.items AND pattern IS NOT NULL AND place = array_position(c.items, i.anchor)
    GROUP BY {key}
), measured AS (
    SELECT {h.key}, patterns, item_ids, cardinality(patterns) AS degree, size, position
    FROM held h
    JOIN {tmp.candidates} c ON {c.key = h.key}
    JOIN {table} AS t ON {t.key = h.key}
)
SELECT row_number() OVER (ORDER BY degree DESC, size DESC, position, {key})::integer - 1 AS rank, *
FROM measured;
RESET enable_nestloop;
ANALYZE {tmp.found} (rank, {key});

-- name: sizes
-- Here and below, a list of numbers is packed in parts, since a value has a limit on its size.
SELECT 0, string_agg(int4send(size), '' ORDER BY rank) FROM {tmp.found}
GROUP BY rank >> 20 ORDER BY rank >> 20;

-- name: pattern_holders
SELECT pattern, string_agg(int4send(rank), '')
FROM (SELECT rank, unnest(patterns) AS pattern FROM {tmp.found}) AS pairs
GROUP BY pattern, rank >> 20;

-- name: item_holders
SELECT item_id, string_agg(int4send(rank), '')
FROM (SELECT rank, unnest(item_ids) AS item_id FROM {tmp.found}) AS pairs
GROUP BY item_id, rank >> 20;

-- name: keep
-- The arrays list the transactions with useful deletions, and the occurrences that the source lacks.
INSERT INTO {sensitive_transactions}
SELECT {key}, degree, size, coalesce(useful, 0)
FROM {tmp.found}
LEFT JOIN unnest(%(ranks)s::integer[], %(useful)s::integer[]) AS given (rank, useful) USING (rank)
ORDER BY {key};
INSERT INTO {pattern_transactions}
SELECT {key}, pattern, absent.rank IS NULL
FROM (SELECT {key}, rank, unnest(patterns) AS pattern FROM {tmp.found}) AS pairs
LEFT JOIN unnest(%(absent_ranks)s::integer[], %(absent_patterns)s::integer[])
    AS absent (rank, pattern) USING (rank, pattern)
ORDER BY {key}, pattern;
INSERT INTO {item_transactions}
SELECT DISTINCT {key}, unnest(item_ids) AS item_id FROM {tmp.found} ORDER BY {key}, item_id;

-- name: count_transactions
SELECT count(*) FROM {table} AS t;

-- name: count_itemsets
-- For the planner: the support of each itemset among {baskets}, and how many those are.
DROP TABLE IF EXISTS {tmp.counted};
SET LOCAL enable_hashagg = off;
CREATE UNLOGGED TABLE {tmp.counted} AS SELECT * FROM {baskets} AS b;
RESET enable_hashagg;
SET LOCAL enable_nestloop = off;
SELECT i.items, sum(alike)::bigint
FROM (SELECT *, unnest(items) AS anchor, generate_series(1, cardinality(items)) AS place
      FROM (SELECT items, count(*) AS alike FROM {tmp.counted} GROUP BY items) AS merged) b
JOIN {itemsets} i USING (anchor)
WHERE b.items @> i.items AND place = array_position(b.items, i.anchor)
GROUP BY i.items
UNION ALL SELECT ARRAY[]::integer[], count(*) FROM {tmp.counted};
RESET enable_nestloop;

-- name: subtract_from_copies
UPDATE {itemsets} SET in_all_copies = in_all_copies - support
FROM unnest(%(itemsets)s::text[], %(supports)s::bigint[]) AS erased (itemset, support)
WHERE items = string_to_array(itemset, ',')::integer[];
