"""A job's private tables: the loaded source, the lookups and the ledger."""
