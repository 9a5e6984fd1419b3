"""Alembic migrations for the shared catalogue."""
