"""A row in pgveil.runs for every run, however it ends."""

import getpass
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psycopg
from psycopg.types.json import Json, Jsonb

from pgveil.database.failures import explain
from pgveil.errors import HeldError, Hold, PgveilError
from pgveil.progress import Clock
from pgveil.store.workspace import Workspace
from pgveil.summary import Summary


@dataclass(frozen=True)
class Entry:
    workspace: Workspace
    run: int
    clock: Clock
    warnings: list[str] = field(default_factory=list)  # kept however the run ends

    def finish(self, summary: Summary) -> None:
        self._end(summary.outcome, summary.holds, summary.approval, summary.counts())
        if summary.holds:
            self.workspace.execute("catalogue.note_approval", {"run": self.run, "user": _user()})

    def fail(self, error: BaseException) -> None:
        if isinstance(error, HeldError):
            self._end("held", error.holds, error.approval)
        else:
            outcome = "failed" if isinstance(error, Exception) else "interrupted"
            self._end(outcome, error=_safe_text(error))

    def _end(
        self,
        outcome: str,
        holds: Sequence[Hold] = (),
        approval: str | None = None,
        counts: dict[str, int] | None = None,
        error: str | None = None,
    ) -> None:
        ending = {
            "run": self.run,
            "outcome": outcome,
            "counts": counts and Jsonb(counts),
            "phases": Json(self.clock.phases),
            "error": error,
            "warnings": self.warnings,
            "holds": Jsonb([hold.as_json(names=False) for hold in holds]),
            "approval": approval,
        }
        self.workspace.execute("catalogue.finish_run", ending)


@contextmanager
def recorded(workspace: Workspace, policy_hash: str, clock: Clock) -> Iterator[Entry]:
    """The caller finishes the entry inside its transaction. A failure is recorded here."""
    (run,) = workspace.row("catalogue.start_run", {"policy_hash": policy_hash})
    entry = Entry(workspace, run, clock)
    try:
        yield entry
    except BaseException as error:
        with suppress(psycopg.Error):  # with the connection gone, the next run closes the entry
            entry.fail(error)
        raise


def _user() -> str:
    try:
        name = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = str(os.getuid())
    return f"{name}@{socket.gethostname()}"


def _safe_text(error: BaseException) -> str:
    if isinstance(error, psycopg.Error):
        error = explain(error)
    return str(error) if isinstance(error, PgveilError) else type(error).__name__
