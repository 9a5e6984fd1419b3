"""A job's own tables: its loaded source, its lookups and its ledger."""
