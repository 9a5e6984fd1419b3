"""From a job to its workspace in the right database."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import psycopg

from pgveil.database import job_notes, migrate
from pgveil.database.connection import connect, describe
from pgveil.database.failures import explained
from pgveil.database.location import Location, locate
from pgveil.database.statements import execute
from pgveil.errors import AlreadyRunningError, DatabaseError, InputError
from pgveil.job.file import read_job
from pgveil.job.model import Job
from pgveil.release import view
from pgveil.store import layout, records
from pgveil.store.workspace import Workspace

JobPath = str | PathLike[str]


@dataclass(frozen=True)
class Session:
    connection: psycopg.Connection[Any]
    database: str  # safe to print
    embedded: bool

    def workspaces(self, name: str | None = None) -> list[Workspace]:
        """Of the named job or of all jobs. A database that pgveil has not used stays untouched."""
        if migrate.revision(self.connection) is None:
            return []
        migrate.upgrade(self.connection)
        found = execute(self.connection, "catalogue.jobs", {"name": name})
        operators = dict(execute(self.connection, "session.equality_operators").fetchall())
        workspaces = []
        for number, job, secret, version in found:
            if version > layout.LAYOUT:
                raise DatabaseError(
                    f'The tables of the job "{job}" were made by a newer pgveil. Upgrade pgveil.'
                )
            workspaces.append(Workspace(self.connection, number, job, secret, operators))
        return workspaces

    @property
    def noted_as(self) -> str:
        return job_notes.EMBEDDED if self.embedded else self.database

    def released(self, name: str) -> tuple[Workspace, records.Published]:
        for workspace in self.workspaces(name):
            if release := records.published(workspace):
                workspace.shape = release.shape
                if view.definition(workspace) is None:
                    raise InputError(
                        f'The view of "{name}" was dropped. Run the job to restore it.'
                    )
                return workspace, release
        raise InputError(f'The job "{name}" has no release in {self.database}. Run it first.')

    def enrol(self, name: str) -> Workspace:
        migrate.upgrade(self.connection)
        job = {"name": name, "secret": secrets.token_bytes(32), "layout": layout.LAYOUT}
        execute(self.connection, "catalogue.add_job", job)
        return self.workspaces(name)[0]


def find_job(path: JobPath, database: str | None, **hide: str | None) -> tuple[Job, Location]:
    job = read_job(Path(path), **hide)
    location = locate(database, job.database)
    if location.embedded and database is None and job.database is None:
        job_notes.refuse_fallback(list(filter(None, [job_notes.read(Path(path), job.name)])))
    return job, location


def find_name(job: JobPath | None, database: str | None) -> tuple[str | None, Location]:
    """For commands that also take a bare name, since the job file may be gone."""
    if job is None:
        return None, locate(database, None)
    if not os.path.isfile(job) and Path(job).suffix != ".toml":  # noqa: PTH113 - it cannot raise
        location = locate(database, None)
        if location.embedded and database is None:
            job_notes.refuse_fallback(job_notes.named(str(job)))
        return str(job), location
    found, location = find_job(job, database)
    return found.name, location


def refuse_overwriting(output: Path, path: JobPath, job: Job) -> None:
    inputs = filter(None, (Path(path), job.source.file, job.hide.file if job.hide else None))
    if output.exists() and any(one.exists() and output.samefile(one) for one in inputs):
        raise InputError(f"The job reads {output}. Write to another file.")


@contextmanager
def open_session(location: Location) -> Iterator[Session]:
    with explained(), connect(location) as connection:
        execute(connection, "session.pin")
        execute(connection, "session.configure")
        execute(connection, "session.watch_client")
        yield Session(connection, describe(connection, location), location.embedded)


@contextmanager
def locked(workspace: Workspace) -> Iterator[Workspace]:
    """Keep the job to this process. Its dead rows are cleared on the way out."""
    with workspace.connection.transaction():
        (got_it,) = workspace.row("catalogue.lock_job", {"token": secrets.randbits(31)})
    if not got_it:
        raise AlreadyRunningError(
            f'The job "{workspace.name}" is already running. Try again when it has finished.'
        )
    try:
        layout.upgrade(workspace)
        yield workspace
        with suppress(psycopg.Error):  # the work is committed, and autovacuum can do this later
            workspace.vacuum()
    finally:
        with suppress(psycopg.Error):
            workspace.execute("catalogue.unlock_job")
