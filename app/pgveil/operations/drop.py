"""`pgveil drop`: remove a job's view, tables, ledger and history."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pgveil.database import job_notes
from pgveil.database.locks import patiently
from pgveil.errors import InputError
from pgveil.operations.session import JobPath, find_name, locked, open_session
from pgveil.store import records
from pgveil.store.workspace import Workspace


@dataclass(frozen=True)
class Dropped:
    job: str
    database: str


def drop(job: JobPath, *, database: str | None, confirm: Callable[[str], bool]) -> Dropped:
    """`confirm` is given a question that says what is about to be lost."""
    name, location = find_name(job, database)
    with open_session(location) as session:
        found = session.workspaces(name)
        if not found:
            raise InputError(f'There is no job "{name}" in {session.database}.')
        (workspace,) = found
        if not confirm(
            f'Drop the job "{name}" from {session.database}? This removes its view and history '
            "and forgets its ledger: a later release and an old copy together reveal the patterns."
        ):
            raise InputError("Nothing was dropped. Confirm at the prompt, or pass --yes.")
        with locked(workspace):
            patiently(workspace.connection, "drop the job", lambda: _remove(workspace))
    ledger = job_notes.ledger_id(workspace.secret)
    job_notes.forget(Path(job), workspace.name, session.noted_as, ledger)
    return Dropped(workspace.name, session.database)


def _remove(workspace: Workspace) -> None:
    if records.published(workspace):  # otherwise a view of that name is someone else's
        workspace.execute("view.drop")
    workspace.drop("")
    workspace.execute("catalogue.drop_job")
