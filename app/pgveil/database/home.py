"""The folder where pgveil keeps what is not in a named database."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """`PGVEIL_HOME`, else the user's data folder. It may not exist yet."""
    chosen = os.environ.get("PGVEIL_HOME") or platformdirs.user_data_dir("pgveil", appauthor=False)
    return Path(chosen).expanduser().resolve()
