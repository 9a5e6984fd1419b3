"""`pgveil drop`: remove a job's view, tables, ledger and history."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pgveil.catalogue import jobs
from pgveil.database import job_notes
from pgveil.database.session import open_session
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.lock import locked
from pgveil.errors import InputError
from pgveil.operations.finding import JobPath, find_name
from pgveil.release.subscribers import Subscribers
from pgveil.release.view import views_of


@dataclass(frozen=True)
class Dropped:
    job: str
    database: str
    warnings: list[str]


def drop(job: JobPath, *, database: str | None, confirm: Callable[[str], bool]) -> Dropped:
    """`confirm` is given a question that says what is about to be lost."""
    name, location = find_name(job, database)
    with open_session(location) as session:
        found = jobs.find(session, name)
        if not found:
            advice = jobs.nearest_name(session, name or "")
            raise InputError(f'There is no job "{name}" in {session.database}. {advice}'.strip())
        if not confirm(
            f'Drop the job "{name}" from {session.database}? This removes its views and history '
            "and forgets its ledger: a later release and an old copy together reveal the patterns."
        ):
            raise InputError("Nothing was dropped. Confirm at the prompt, or pass --yes.")
        with locked(found[0]) as dataset:
            subscribers = Subscribers.of(dataset)
            session.retry_ddl("drop the job", lambda: _remove(dataset))
            warnings = list(subscribers.left_behind(dataset))
    job_notes.forget(Path(job), dataset.job.name, session, dataset.job.secret)
    return Dropped(dataset.job.name, session.database, warnings)


def _remove(dataset: Dataset) -> None:
    for view in views_of(dataset):
        view.execute("view.drop")
    dataset.drop("")
    dataset.job.forget()
