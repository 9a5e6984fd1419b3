"""The tables that all jobs share, read and written through SQLAlchemy Core."""
