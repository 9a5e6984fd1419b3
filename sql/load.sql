-- The loaded source, in normal form. All but "items" can be read again from the source, so they are
-- unlogged: a crash empties them, and the next command loads them anew.

-- name: create_items
-- Every item that the source has ever held. Ids never change, as the ledger refers to them.
-- The free space lets every support change without a write to the indexes.
CREATE TABLE {items} (
    item_id integer PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE CHECK (name <> ''),
    support integer NOT NULL DEFAULT 0 CHECK (support >= 0)
) WITH (fillfactor = 50);

-- name: drop
DROP TABLE IF EXISTS {lines}, {transaction_items}, {transactions}, {pending}, {waiting},
    {files}, {file_lines};
UPDATE {items} SET support = 0 WHERE support > 0;

-- name: create
-- Keys come after the first load, when they cost a fraction of what they would row by row.
CREATE UNLOGGED TABLE {transactions} (
    {key_columns},
    size integer NOT NULL CHECK (size > 0),
    digest bigint NOT NULL,
    -- Rises in the order of first appearance in a file. Null where the key gives the order.
    position bigint
);
CREATE UNLOGGED TABLE {transaction_items} ({key_columns}, item_id integer NOT NULL);
-- Transactions that have changed, come or gone since the last run.
CREATE UNLOGGED TABLE {pending} ({key_columns}, PRIMARY KEY ({key}));

-- name: create_lines
-- Only with release.columns. Equal lines are separate lines, so there is no primary key.
CREATE UNLOGGED TABLE {lines} ({key_columns}, item_id integer NOT NULL{and_value_columns});

-- name: add_primary_keys
ALTER TABLE {transactions} ADD PRIMARY KEY ({key});
ALTER TABLE {transaction_items} ADD PRIMARY KEY ({key}, item_id);

-- name: add_foreign_keys
ALTER TABLE {transaction_items}
    ADD CONSTRAINT of_transaction FOREIGN KEY ({key}) REFERENCES {transactions} NOT VALID;
ALTER TABLE {transaction_items}
    ADD CONSTRAINT of_item FOREIGN KEY (item_id) REFERENCES {items} NOT VALID;

-- name: add_foreign_key_of_lines
CREATE INDEX IF NOT EXISTS {index.lines_by_row} ON {lines} ({key}, item_id);
ALTER TABLE {lines}
    ADD CONSTRAINT of_row FOREIGN KEY ({key}, item_id) REFERENCES {transaction_items} NOT VALID;

-- name: validate
ALTER TABLE {transaction_items} VALIDATE CONSTRAINT of_transaction;
ALTER TABLE {transaction_items} VALIDATE CONSTRAINT of_item;
ALTER TABLE IF EXISTS {lines} VALIDATE CONSTRAINT of_row;

-- name: drop_foreign_keys
ALTER TABLE {transaction_items} DROP CONSTRAINT of_transaction, DROP CONSTRAINT of_item;

-- name: drop_foreign_key_of_lines
ALTER TABLE {lines} DROP CONSTRAINT of_row;

-- name: analyze
ANALYZE {items} (item_id);
ANALYZE {transactions} ({key});
ANALYZE {transaction_items};

-- name: analyze_lines
ANALYZE {lines} ({key}, item_id);

-- name: has_rows
SELECT EXISTS (SELECT 1 FROM {transactions} LIMIT 1);

-- name: totals
SELECT coalesce(sum(digest), 0), count(*), coalesce(sum(size), 0) FROM {table} AS t;

-- name: add_to_supports
-- Add the rows of the changed transactions to the items' supports, or take them off.
CREATE UNLOGGED TABLE {tmp.supports} AS
SELECT item_id, count(*) AS counted FROM {rows} AS r GROUP BY item_id;
UPDATE {items} i SET support = support + %(sign)s * counted
FROM {tmp.supports} s WHERE i.item_id = s.item_id;
DROP TABLE {tmp.supports};
SELECT count(*) FROM {items} WHERE support > 0;

-- name: note_pending
ANALYZE {tmp.changed} ({key});
INSERT INTO {pending} SELECT {key} FROM {tmp.changed} ON CONFLICT DO NOTHING;
ANALYZE {pending};

-- name: item_ids
-- For a basket file, the client numbers and hashes the rows, and sends those past the last load.
SELECT name, item_id FROM {items};

-- name: copy_items
COPY {items} (item_id, name) FROM STDIN;

-- name: copy_transactions
COPY {transactions} ({key}, size, digest) FROM STDIN (FORMAT binary);

-- name: copy_transaction_items
COPY {transaction_items} FROM STDIN (FORMAT binary);

-- name: find_appended
CREATE UNLOGGED TABLE {tmp.changed} AS SELECT {key} FROM {transactions} WHERE {key} > %(known)s;

-- name: digest_of_first
-- Of the first transactions together, and of the last of them.
WITH first AS (SELECT * FROM {transactions} ORDER BY position, {key} LIMIT %(count)s)
SELECT sum(digest), (SELECT digest FROM {transactions} ORDER BY position, {key}
                     OFFSET %(count)s - 1 LIMIT 1)
FROM first;

-- name: digest_past
-- Of the baskets past a position, and of the one there.
SELECT coalesce(sum(digest) FILTER (WHERE {key} > %(count)s), 0),
       min(digest) FILTER (WHERE {key} = %(count)s)
FROM {transactions} WHERE {key} >= %(count)s;

-- name: last_digest
SELECT digest FROM {transactions} ORDER BY position DESC, {key} DESC LIMIT 1;

-- name: was_only_completed
-- Whether each item that the last run had in this transaction is still there, or begins one that is.
WITH last AS (SELECT {key} FROM {transactions} ORDER BY position, {key} OFFSET %(count)s - 1 LIMIT 1),
old AS (
    SELECT item::text AS name FROM {release} r JOIN last ON {r.key = last.key}
    UNION ALL SELECT name FROM {ledger} l JOIN last ON {l.key = last.key} JOIN {items} USING (item_id)
), new AS MATERIALIZED (
    SELECT name FROM {transaction_items} t JOIN last ON {t.key = last.key} JOIN {items} USING (item_id)
)
SELECT NOT EXISTS (
    SELECT 1 FROM old WHERE NOT EXISTS (SELECT 1 FROM new WHERE starts_with(new.name, old.name)));

-- name: survey
-- If a source with keys was loaded before, one pass gives each transaction a digest. Only those
-- whose digest has changed are read again and written.
CREATE UNLOGGED TABLE {tmp.seen} AS
SELECT {key}, {fragment.of_lines} FROM {incoming} AS i GROUP BY {key};
ANALYZE {tmp.seen} ({key});

-- name: count_lines
SELECT coalesce(sum(lines), 0)::bigint, coalesce(max(lines), 0) FROM {table};

-- name: find_changed
CREATE UNLOGGED TABLE {tmp.changed} AS
SELECT {s.key or t.key}, t.digest IS NOT NULL AS known, coalesce(lines, 0) AS lines
FROM {tmp.seen} s FULL JOIN {table} AS t ON {t.key = s.key}
WHERE s.digest IS DISTINCT FROM t.digest;
SELECT count(*), count(*) FILTER (WHERE known), coalesce(sum(lines), 0)::bigint FROM {tmp.changed};

-- name: remove_lines
DELETE FROM {lines} t USING {tmp.changed} c WHERE known AND {c.key = t.key};

-- name: remove_transactions
DELETE FROM {transaction_items} t USING {tmp.changed} c WHERE known AND {c.key = t.key};
DELETE FROM {transactions} t USING {tmp.changed} c WHERE known AND {c.key = t.key};

-- name: find_new_items
CREATE UNLOGGED TABLE {tmp.new_items} AS
SELECT item FROM (SELECT item FROM {incoming} AS i GROUP BY item) AS present
WHERE NOT EXISTS (SELECT 1 FROM {items} WHERE name = item);
SELECT coalesce(max(length(item)), 0) FROM {tmp.new_items};

-- name: group_lines
INSERT INTO {items} (item_id, name)
SELECT (SELECT count(*) FROM {items}) + row_number() OVER (ORDER BY item), item
FROM {tmp.new_items};
ANALYZE {items} (name);
-- By way of arrays, since only CREATE TABLE AS can sort in parallel.
CREATE UNLOGGED TABLE {tmp.baskets} AS
SELECT {key}, array_agg(DISTINCT item_id) AS item_ids, {fragment.of_lines}
FROM {incoming} AS i JOIN {items} ON name = item GROUP BY {key};

-- name: add_transactions
INSERT INTO {transactions} SELECT {key}, cardinality(item_ids), digest, position FROM {tmp.baskets};
INSERT INTO {transaction_items} SELECT {key}, unnest(item_ids) FROM {tmp.baskets};

-- name: add_lines
INSERT INTO {lines}
SELECT {key}, item_id{and_values} FROM {incoming} AS i JOIN {items} ON name = item;

-- name: reposition
-- Only the order matters. Keeping the commonest offset spares most rows when a file loses its head.
WITH moved AS MATERIALIZED (
    SELECT {t.key}, s.position, t.position - s.position AS shift
    FROM {tmp.seen} s JOIN {transactions} t ON {t.key = s.key}
    WHERE (SELECT position IS NOT NULL FROM {tmp.seen} LIMIT 1)
       OR (SELECT position IS NOT NULL FROM {transactions} LIMIT 1)
), usual AS (SELECT coalesce(mode() WITHIN GROUP (ORDER BY shift), 0) AS shift FROM moved)
UPDATE {transactions} t SET position = m.position + usual.shift
FROM moved m, usual
WHERE {t.key = m.key} AND m.shift IS DISTINCT FROM usual.shift;

-- name: make_all_pending
-- After a crash, a new column or an edit by hand, any transaction may differ from the release.
INSERT INTO {pending}
SELECT * FROM (SELECT {key} FROM {transactions} UNION SELECT {key} FROM {release}
               UNION SELECT {key} FROM {ledger} WHERE retracted) AS every ORDER BY {key}
ON CONFLICT DO NOTHING;
ANALYZE {pending};
