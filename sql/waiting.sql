-- Rows that stay unpublished until the product list says which groups their items are in.

-- name: create
CREATE UNLOGGED TABLE {waiting} ({key_columns}, item_id integer NOT NULL, PRIMARY KEY ({key}, item_id));

-- name: reconsider
-- The transactions of the items that have been listed since.
INSERT INTO {pending}
SELECT DISTINCT {key} FROM {waiting} WHERE item_id <> ALL (%(unlisted)s::integer[])
ON CONFLICT DO NOTHING;
ANALYZE {pending};

-- name: forget_pending
DELETE FROM {waiting} w USING {pending} p WHERE {p.key = w.key};

-- name: forget_all
DELETE FROM {waiting};

-- name: find
INSERT INTO {waiting}
SELECT {key}, item_id FROM {rows} AS t
WHERE item_id = ANY (%(unlisted)s::integer[]);
ANALYZE {waiting};

-- name: spare_settled
-- Rows that an earlier run has published or deleted.
DELETE FROM {waiting} w USING {pending} p, {items} i
WHERE {p.key = w.key} AND i.item_id = w.item_id
  AND (EXISTS (SELECT 1 FROM {release} r
               WHERE {r.key = w.key} AND r.item::text COLLATE "C" = i.name OFFSET 0)
       OR EXISTS (SELECT 1 FROM {ledger} l WHERE {l.key = w.key} AND l.item_id = w.item_id OFFSET 0));

-- name: make_pending
-- For a new ledger, which would otherwise copy their transactions as they are.
INSERT INTO {pending} SELECT DISTINCT {key} FROM {waiting} ON CONFLICT DO NOTHING;

-- name: by_item
SELECT name, count(*) FROM {waiting} JOIN {items} USING (item_id)
GROUP BY name ORDER BY count(*) DESC, name;

-- name: withhold
-- To the planner they are like earlier victims.
INSERT INTO {tmp.victims}
SELECT {key}, item_id, false, false, false, true FROM {rows} AS w
WHERE NOT EXISTS (SELECT 1 FROM {tmp.victims} v WHERE {v.key = w.key} AND v.item_id = w.item_id);
ANALYZE {tmp.victims};
