-- Parts of statements. A statement includes one by writing {fragment.NAME}. None runs by itself.

-- name: of_job
-- The shared tables' statistics may know only of other jobs. Shown the id, the planner would expect
-- one row of this job's, and choose nested loops over all its patterns.
job_id = (SELECT {job});

-- name: is_locked
-- A job's lock is an advisory lock whose first number stands for the job. Any role can take such a
-- lock, so only one that may act as the job's role counts.
EXISTS (
    SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND objsubid = 2 AND classid = 1885828710 + {job}
      AND database = datid AND datname = current_database()
      AND (usename = session_user OR pg_has_role(
          usesysid, (SELECT relowner FROM pg_class WHERE oid = 'pgveil.jobs'::regclass), 'MEMBER')));

-- name: by_hand
current_setting('pgveil.is_job', true) IS DISTINCT FROM 'on';

-- name: fence
-- An optimization fence: it sorts nothing, but makes PostgreSQL plan the subquery by itself. OFFSET 0
-- does too, but Citus would then send an uncorrelated subquery's rows through the coordinator.
ORDER BY NULL::integer;

-- name: rows_of_keys
-- This is {TABLE of KEYS}: a table's rows for some transactions.
-- The planner overrates the cost of one index probe for each, since the keys come nearly in order,
-- and would scan the whole table. OFFSET 0 stops that, and the fence keeps other joins out of the loop.
(SELECT t.* FROM {key_table} k,
 LATERAL (SELECT * FROM {table} t WHERE {t.key = k.key} OFFSET 0) AS t {fragment.fence});

-- name: changed_lines
(SELECT * FROM {incoming} AS i WHERE EXISTS (SELECT 1 FROM {tmp.changed} c WHERE {c.key = i.key}));

-- name: line_hash
hashtextextended({line_text} COLLATE "C", 0);

-- name: of_lines
-- What is known of a transaction from its lines. The digest is stored, so it must never change.
hashtextextended(ROW({key}, sum({fragment.line_hash}))::text, 0) AS digest,
min(position) AS position, count(*) AS lines;

-- name: rests_on
-- Each view with the relations that it reads, and each parent table with its children.
(SELECT ev_class AS upper, refobjid AS lower
 FROM pg_rewrite w JOIN pg_depend d ON d.objid = w.oid
 WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND refobjid <> ev_class
 UNION SELECT inhparent, inhrelid FROM pg_inherits);

-- name: lineage
-- "source" is whatever the load has read, functions' tables included, and all that those rest on.
RECURSIVE rests_on AS {fragment.rests_on}, source (oid) AS (
    SELECT relation FROM pg_locks JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND relpersistence <> 't' AND NOT relisshared
      AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema', 'pgveil')
      AND relation <> ALL (%(own)s::oid[])
    UNION SELECT lower FROM source JOIN rests_on ON upper = oid
);

-- name: declaration
-- Of a row of pg_attribute.
concat_ws(' COLLATE ', format_type(atttypid, -1), nullif(attcollation, 0)::regcollation);

-- name: renamed_source
(SELECT {columns} FROM {relation});

-- name: as_text
-- For a value that goes from a worker to the coordinator. Citus would lose a cast that only renames
-- a type, such as that from varchar to text.
({column}::text COLLATE "C" || '');

-- name: not_null
{column} IS NOT NULL;

-- name: not_blank
-- The first test is much the quicker, and settles nearly every row.
({column}::text COLLATE "C" >= '!' OR ltrim({column}::text COLLATE "C") <> '');

-- name: not_ignored
item::text COLLATE "C" NOT IN ({ignored});

-- name: usable_lines
(SELECT NULL::bigint AS position, {key}, {text} AS item{and_values}
 FROM {source_lines} AS s WHERE {conditions});

-- name: canonical_lines
(SELECT position, {key}, canonical AS item{and_values}
 FROM {incoming} AS i JOIN {tmp.spellings} ON spelling = item);

-- name: visible_baskets
-- The restrictive items that a reader would have of each of some transactions: in the release
-- alone, or in all copies together.
(SELECT {key}, array_agg(item) AS items
 FROM (SELECT {key}, item, is_anchor
       FROM {rows} AS t JOIN {restrictive} USING (item_id)
       WHERE NOT EXISTS (SELECT 1 FROM {tmp.victims} v
                         WHERE {v.key = t.key} AND v.item_id = t.item_id)
       UNION ALL
       SELECT {key}, item, is_anchor FROM {tmp.known} JOIN {restrictive} USING (item_id)
       WHERE %(all_copies)s AND NOT in_source) AS r
 GROUP BY {key} HAVING bool_or(is_anchor));

-- name: departed_baskets
(SELECT array_agg(item) FILTER (WHERE item IS NOT NULL) AS items
 FROM (SELECT key_digest, unnest(item_ids) AS item_id FROM {table} AS d) AS d
 LEFT JOIN {restrictive} USING (item_id)
 GROUP BY key_digest);

-- name: known_baskets
-- What old copies show of the transactions that join the working set and are in the source.
(SELECT {key}, array_agg(item) FILTER (WHERE item IS NOT NULL) AS items
 FROM (SELECT {key}, item_id
       FROM {release of tmp.joining} AS r JOIN {items} ON name = item::text COLLATE "C"
       UNION ALL SELECT {key}, item_id FROM {ledger of tmp.joining} AS l WHERE retracted) AS known
 LEFT JOIN {restrictive} USING (item_id)
 WHERE EXISTS (SELECT 1 FROM {transactions} t WHERE {t.key = known.key} OFFSET 0)
 GROUP BY {key});

-- name: is_due
-- Of a departed transaction, for `purge`.
(left_on <= current_date - %(days)s::integer OR %(days)s = 0);

-- name: due
(SELECT * FROM {departed} WHERE {fragment.is_due});

-- name: as_number
-- A file's text counts too. Anything but a plain number gives NaN, and so spoils its sum.
CASE WHEN {column}::text COLLATE "C" ~ %(number)s THEN {column}::text::numeric
     WHEN {column}::text COLLATE "C" <> '' THEN 'NaN' END;

-- name: key_digest
-- It is stored, so it must never change.
substr(sha256((SELECT secret FROM pgveil.jobs WHERE id = {job})
              || textsend(ROW({key_texts})::text)), 1, 16);

-- name: digested_ledger
(SELECT *, {fragment.key_digest} AS digest FROM {ledger});

-- name: content
-- A digest of a transaction's items.
bit_xor(hashint4extended(item_id, 0));

-- name: has_left
-- Of a transaction "k": neither the source nor the release has it.
NOT EXISTS (SELECT 1 FROM {transactions} t WHERE {t.key = k.key})
AND NOT EXISTS (SELECT 1 FROM {release} r WHERE {r.key = k.key});

-- name: returned
-- Transactions that had left the source and are back.
(SELECT {key}, d.*
 FROM (SELECT {key}, CASE WHEN {key_ignores_case} THEN {fragment.folded_key_digest}
                          ELSE {fragment.key_digest} END AS digest
       FROM {transactions of pending} AS t WHERE EXISTS (SELECT 1 FROM {departed}) OFFSET 0) AS t,
      LATERAL (SELECT * FROM {departed}
               WHERE CASE WHEN {key_ignores_case} THEN folded_digest ELSE key_digest END = digest
               OFFSET 0) AS d);

-- name: rows_before
-- The pending transactions' rows as of the last run, and whether each had been published.
(SELECT {key}, item_id, true AS known
 FROM (SELECT {key}, unnest(array_agg(DISTINCT item::text COLLATE "C")) AS name
       FROM {release of pending} AS p GROUP BY {key}) AS p
 JOIN {items} USING (name)
 UNION ALL SELECT {key}, item_id, retracted FROM {ledger of pending} AS d
 UNION ALL SELECT {w.key}, item_id, false FROM {waiting} w JOIN {pending} p ON {p.key = w.key});

-- name: plain_text
-- A key's text without what spreadsheets and data frames change: case, padding, a trailing ".0".
regexp_replace(lower(btrim({column}::text COLLATE "C")), '^0+|\.0+$', '', 'g');

-- name: item
-- An item's name in the release's type. One that has left may no longer be of that type.
CASE WHEN support > 0 THEN name END::{item_declaration} AS item;

-- name: victims
(SELECT * FROM {tmp.victims} WHERE NOT waits);

-- name: staged
(SELECT {key}, item{and_values} FROM {tmp.staged});

-- name: untouched
-- The planner underrates the number of keys in a large table "r". Shown NOT EXISTS or IS NULL, it
-- would expect the touched ones to be all of them, and plan for a single row.
LEFT JOIN {tmp.touched} t ON {t.key = r.key} WHERE num_nulls(t.key_1) > 0;

-- name: first_release
-- The paper's step 5 for a new ledger: the source's untouched transactions, and the sanitized ones.
(SELECT {key}, {fragment.item}{and_values}
 FROM (SELECT {r.key}, item_id{and_values} FROM {lines_or_rows} r {fragment.untouched}
       UNION ALL SELECT {key}, item_id{and_values} FROM {tmp.staged}) AS r
 JOIN {items} USING (item_id));

-- name: first_keys
-- The keys that first_release has, from a tenth as many rows.
(SELECT {key} FROM {transactions} r
 WHERE NOT EXISTS (SELECT 1 FROM {tmp.touched} t WHERE {t.key = r.key})
 UNION ALL SELECT {key} FROM {tmp.staged});

-- name: next_release
-- The paper's step 5 on later runs, when the untouched transactions are already in the release.
(SELECT {r.key}, item{and_values} FROM {release} r {fragment.untouched}
 UNION ALL SELECT {key}, item{and_values} FROM {tmp.staged});

-- name: release_order
-- It comes from the released values alone, so it cannot mark the changed transactions.
ORDER BY {key}, item{and_texts};

-- name: recount_itemsets
-- For the recount alone: the patterns, and every smaller itemset that their targets depend on. Each
-- is looked for only in transactions that hold its rarest item.
patterns AS (
    SELECT pattern, array_agg(item ORDER BY item) AS items
    FROM pgveil.pattern_items WHERE {fragment.of_job} GROUP BY pattern
), targets AS MATERIALIZED (
    SELECT * FROM pgveil.targets WHERE {fragment.of_job}
), chance AS (
    SELECT pattern, items, unnest(items) AS y
    FROM patterns WHERE pattern IN (SELECT pattern FROM targets WHERE kind = 'chance')
), names AS MATERIALIZED (
    SELECT name, item, support FROM pgveil.members JOIN {items} USING (name)
    WHERE {fragment.of_job}
), itemsets AS MATERIALIZED (
    SELECT items, (array_agg(item ORDER BY support NULLS FIRST, item))[1] AS rarest
    FROM (SELECT items, unnest(items) AS item
          FROM (SELECT items FROM patterns
                UNION SELECT antecedent FROM targets WHERE kind = 'confidence'
                UNION SELECT array_remove(items, y) FROM chance
                UNION SELECT ARRAY[y] FROM chance) AS wanted) AS parts
    LEFT JOIN (SELECT item, sum(support) AS support FROM names GROUP BY item) AS sums USING (item)
    GROUP BY items
);

-- name: numbered
-- Transactions, numbered from 0 in the key's order.
(SELECT {key}, (row_number() OVER (ORDER BY {key}) - 1)::integer AS number FROM {table} AS t);

-- name: cuts_of_column
-- A transaction's two cuts by one column: a date's month and weekday, or else the value and nothing.
CASE WHEN {text} ~ '^[1-9]\d\d\d-\d\d-\d\d(?!\d)'
     THEN ARRAY[left({text}, 7), to_char(
         make_date(left({text}, 4)::integer, 1, 1) + make_interval(
             months => substr({text}, 6, 2)::integer - 1,
             days => substr({text}, 9, 2)::integer - 1), 'FMDay')]
     ELSE ARRAY[coalesce(nullif({text}, ''), 'none'), NULL] END;

-- name: cuts_of_slice
ARRAY[coalesce(bool_or({conditions}), false)::text, NULL];

-- name: least_text
min({column}::text COLLATE "C");

-- name: new_transactions
-- Those of which no reader has seen a row.
(SELECT {key} FROM {pending} p
 WHERE NOT EXISTS (SELECT 1 FROM {release} r WHERE {r.key = p.key} OFFSET 0)
   AND NOT EXISTS (SELECT 1 FROM {tmp.known} k WHERE {k.key = p.key}));

-- name: no_transactions
(SELECT {key} FROM {pending} LIMIT 0);

-- name: packed_source
-- Each transaction's items as 32-bit numbers.
SELECT {key}, string_agg(int4send(item_id - 1), '') AS items
FROM {rows} AS t GROUP BY {key};

-- name: packed_release
-- Names, each ended by a NUL. Numbering them here would take a join, and lose the index's order.
SELECT {key}, string_agg(textsend(item::text) || '\x00'::bytea, '') AS released
FROM {view} AS v ({key}, item) WHERE item IS NOT NULL GROUP BY {key};

-- name: spreadsheet_safe
-- The text, behind a mark if a spreadsheet would run it. A number or a lone sign is safe.
-- The first test spares most text the regular expressions, whose escapes are
-- the full-width = + - and @.
CASE
    WHEN {text} COLLATE "C" BETWEEN '0' AND ':' OR {text} COLLATE "C" BETWEEN 'A' AND '~'
    THEN {text}
    WHEN {text} COLLATE "C" !~ '^(\s*[-+=@\uFF1D\uFF0B\uFF0D\uFF20]|[\t\r])'
        OR {text} COLLATE "C" ~ '^ *[-+](([0-9][0-9.,]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?)? *$'
    THEN {text}
    ELSE {mark} || {text}
END

-- name: folded_key_digest
-- The same without case and accents, for keys whose type or collation ignores those.
substr(sha256((SELECT secret FROM pgveil.jobs WHERE id = {job}) || textsend(lower(
    CASE WHEN getdatabaseencoding() = 'UTF8'
         THEN regexp_replace(normalize(ROW({key_texts})::text, NFKD), '[\u0300-\u036f]', '', 'g')
         ELSE ROW({key_texts})::text END))), 1, 16);
