"""A row in pgveil.runs for every run, however it ends."""

import getpass
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

import psycopg
import sqlalchemy as sa

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.schema import runs
from pgveil.database.failures import explain
from pgveil.errors import HeldError, Hold, PgveilError
from pgveil.progress import Clock
from pgveil.summary import Summary

_NOW = sa.func.clock_timestamp()
_IS_RUNNING = runs.c.outcome == "running"


@dataclass(frozen=True)
class RunRecord:
    run: int
    started_at: datetime
    finished_at: datetime | None
    outcome: str
    policy_hash: str
    counts: dict[str, int] | None
    phases: dict[str, float] | None
    error: str | None
    warnings: list[str]
    holds: list[dict[str, str]]  # each with its reason and its message
    approval: str | None  # the code of those holds
    approved_by: str | None
    approved_at: datetime | None


def history(job: StoredJob, limit: int, *, is_locked: bool) -> list[RunRecord]:
    """Newest first. A run that says "running" while nobody holds the job's lock was killed."""
    query = job.select(runs, runs, runs.c.id.label("run")).order_by(runs.c.id.desc()).limit(limit)
    return [
        replace(run, outcome="interrupted") if run.outcome == "running" and not is_locked else run
        for run in job.records(RunRecord, query)
    ]


def is_finished(job: StoredJob, run: int) -> bool:
    query = job.select(runs, runs.c.id).where(runs.c.id == run, ~_IS_RUNNING)
    return 0 < run < 2**63 and job.session.core(query).first() is not None


@dataclass(frozen=True)
class OpenRun:
    job: StoredJob
    id: int
    clock: Clock
    warnings: list[str] = field(default_factory=list)  # kept however the run ends

    def finish(self, summary: Summary) -> None:
        approved = {
            "approved_by": _user() + sa.func.session_user(),
            "approved_at": runs.c.started_at,
        }
        self.end(
            summary.outcome,
            summary.holds,
            counts=summary.counts(),
            approval=summary.approval,
            **approved if summary.holds else {},
        )

    def fail(self, error: BaseException) -> None:
        if isinstance(error, psycopg.Error):
            error = explain(error)
        if isinstance(error, HeldError):
            self.end("held", error.holds, approval=error.approval)
        else:
            text = str(error) if isinstance(error, PgveilError) else type(error).__name__
            self.end("failed" if isinstance(error, Exception) else "interrupted", error=text)

    def end(self, outcome: str, holds: Sequence[Hold] = (), **values: object) -> None:
        values |= {"finished_at": _NOW, "phases": self.clock.phases, "warnings": self.warnings}
        values |= {"outcome": outcome, "holds": [hold.as_json(names=False) for hold in holds]}
        self.job.update(runs, runs.c.id == self.id, _IS_RUNNING, **values)


@contextmanager
def recorded(job: StoredJob, policy_hash: str, clock: Clock) -> Iterator[OpenRun]:
    """The caller holds the job's lock, and finishes the run inside its transaction."""
    job.update(runs, _IS_RUNNING, outcome="interrupted")
    started = job.insert(runs, started_at=_NOW, outcome="running", policy_hash=policy_hash)
    run = OpenRun(job, started.inserted_primary_key.id, clock)  # type: ignore[union-attr]
    try:
        yield run
    except BaseException as error:
        with suppress(psycopg.Error):  # with the connection gone, the next run closes the row
            run.fail(error)
        raise


def _user() -> sa.ColumnElement[str]:
    try:
        name = os.environ.get("SUDO_USER") or getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        name = str(os.getuid())
    return sa.literal(f"{name}@{socket.gethostname()} as ")
