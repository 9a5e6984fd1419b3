"""A note for each job file, under PGVEIL_HOME, of where and when the job has published.

A database cannot know of releases that were made elsewhere, or after its backup was taken.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pgveil.database.home import home
from pgveil.database.session import Session
from pgveil.errors import InputError
from pgveil.exporting.atomic import replacing

EMBEDDED = "the embedded server"


@dataclass(frozen=True)
class Note:
    name: str
    database: str  # where the job last ran
    ledgers: dict[str, datetime] = field(default_factory=dict)  # the newest release of each


def ledger_id(secret: bytes) -> str:
    return hashlib.sha256(b"ledger" + secret).hexdigest()[:16]


def read(job_file: Path, name: str) -> Note | None:
    return _read(_path(job_file, name), name)


def named(name: str) -> list[Note]:
    return [note for _, note in _all() if note.name == name]


def refuse_fallback(notes: list[Note]) -> None:
    """A scheduler often lacks the variables of a login shell, and so names no database."""
    if notes and all(note.database != EMBEDDED for note in notes):
        raise InputError(
            f'The job "{notes[0].name}" last ran on {notes[0].database}, where its ledger is, but '
            "now no database is named. Set `database` in the job or DATABASE_URL, or pass "
            "--database. To use the embedded server all the same, pass --database embedded."
        )


def warn_of_move(job_file: Path, name: str, session: Session) -> list[str]:
    note = read(job_file, name)
    if note is None or note.database == _database(session):
        return []
    return [
        f"The job last ran on {note.database}. A ledger knows only its own database's releases."
    ]


def record(
    job_file: Path, name: str, session: Session, secret: bytes, published: datetime
) -> list[str]:
    """Return a warning if the note cannot be written."""
    last = read(job_file, name)
    note = Note(
        name, _database(session), (last.ledgers if last else {}) | {ledger_id(secret): published}
    )
    try:
        if note != last:
            _write(_path(job_file, name), note)
    except OSError, InputError:
        return [
            f"Cannot write in {home() / 'jobs'}. Without its note there, a run that is pointed at "
            "another database would start a new ledger and publish."
        ]
    return []


def forget(job_file: Path, name: str, session: Session, secret: bytes) -> None:
    """Take a dropped ledger out of every note."""
    ledger = ledger_id(secret)
    with suppress(OSError, InputError):
        if read(job_file, name) == Note(name, _database(session)):
            _path(job_file, name).unlink()
        for path, note in _all():
            others = {other: time for other, time in note.ledgers.items() if other != ledger}
            if others != note.ledgers:
                _write(path, Note(note.name, note.database, others)) if others else path.unlink()


def _database(session: Session) -> str:
    return EMBEDDED if session.embedded else session.database


def _all() -> Iterator[tuple[Path, Note]]:
    for path in sorted((home() / "jobs").glob("[0-9a-f]*")):
        if note := _read(path, ""):
            yield path, note


def _read(path: Path, name: str) -> Note | None:
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    try:
        saved = json.loads(text)
        times = {ledger: datetime.fromisoformat(time) for ledger, time in saved["ledgers"].items()}
        return Note(saved["name"], saved["database"], times)
    except ValueError, KeyError, TypeError:
        return Note(name, text)  # pgveil 0.1.0 wrote nothing but the database


def _write(path: Path, note: Note) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    times = {ledger: time.isoformat() for ledger, time in note.ledgers.items()}
    saved = {"name": note.name, "database": note.database, "ledgers": times}
    with replacing(path) as draft:
        draft.write_text(json.dumps(saved), encoding="utf-8")


def _path(job_file: Path, name: str) -> Path:
    identity = os.fsencode(job_file.resolve()) + b"\0" + name.encode()
    return home() / "jobs" / hashlib.sha256(identity).hexdigest()[:32]
