-- Rows that someone other than the job has written to the release or to a slice.

-- name: create
CREATE TABLE {edits} ({key_columns}, item text COLLATE "C", was_published boolean NOT NULL);
ALTER TABLE {edits} REPLICA IDENTITY FULL;

-- name: watch
CREATE TRIGGER note_insert AFTER INSERT ON {release}
WHEN ({fragment.by_hand}) EXECUTE FUNCTION pgveil.note_edit({job}, {key_list}, {text});
CREATE TRIGGER note_update AFTER UPDATE ON {release} REFERENCING OLD TABLE AS old_rows
WHEN ({fragment.by_hand}) EXECUTE FUNCTION pgveil.note_edit({job}, {key_list}, {text});
CREATE TRIGGER note_delete AFTER DELETE ON {release} REFERENCING OLD TABLE AS old_rows
WHEN ({fragment.by_hand}) EXECUTE FUNCTION pgveil.note_edit({job}, {key_list}, {text});
CREATE TRIGGER note_truncate BEFORE TRUNCATE ON {release}
WHEN ({fragment.by_hand}) EXECUTE FUNCTION pgveil.note_edit({job}, {key_list}, {text});

-- name: any
SELECT EXISTS (SELECT 1 FROM {edits} LIMIT 1);

-- name: remember
INSERT INTO {ledger}
SELECT {key}, item_id, true, %(run)s FROM {edits} JOIN {items} ON name = item WHERE was_published
ON CONFLICT DO NOTHING;

-- name: forget
DELETE FROM {edits};
