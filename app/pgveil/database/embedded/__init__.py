"""The PostgreSQL server that pgveil runs itself when no database is named."""
