"""A note, under PGVEIL_HOME, of the named database on which a job last ran.

A scheduler often lacks the variables of a login shell. Without the note, the job would then start
a new ledger on the embedded server.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pgveil.database.home import home
from pgveil.errors import InputError


def last_database(job_file: Path, name: str) -> str | None:
    with suppress(OSError):
        return _note(job_file, name).read_text(encoding="utf-8")
    return None


def refuse_fallback(job_file: Path, name: str) -> None:
    if (database := last_database(job_file, name)) is not None:
        raise InputError(
            f'The job "{name}" last ran on {database}, where its ledger is, but now no database is '
            "named. Set `database` in the job or DATABASE_URL, or pass --database. To use the "
            "embedded server all the same, pass --database embedded."
        )


def note_move(job_file: Path, name: str, database: str | None) -> list[str]:
    """Remember where the job has run, and warn if that is not where it ran last."""
    last = last_database(job_file, name)
    moved = [f"The job last ran on {last}. A ledger knows only its own database's releases."]
    return (moved if last not in (None, database) else []) + remember(job_file, name, database)


def remember(job_file: Path, name: str, database: str | None) -> list[str]:
    """Note the database, or None for the embedded server. Return a warning if that fails."""
    note = _note(job_file, name)
    try:
        if database is None:
            note.unlink(missing_ok=True)
        elif last_database(job_file, name) != database:
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(database, encoding="utf-8")
    except OSError as error:
        return [f"Cannot note the job's database in {note.parent}: {error.strerror}."]
    return []


def _note(job_file: Path, name: str) -> Path:
    identity = os.fsencode(job_file.resolve()) + b"\0" + name.encode()
    return home() / "jobs" / hashlib.sha256(identity).hexdigest()[:32]
