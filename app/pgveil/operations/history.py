"""A row in pgveil.runs for every run, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psycopg
from psycopg.types.json import Json, Jsonb

from pgveil.database.failures import explain
from pgveil.errors import PgveilError
from pgveil.progress import Clock
from pgveil.store.workspace import Workspace


@dataclass(frozen=True)
class Entry:
    workspace: Workspace
    run: int
    clock: Clock

    def finish(
        self, outcome: str, counts: dict[str, int] | None = None, error: str | None = None
    ) -> None:
        ending = {"outcome": outcome, "counts": counts and Jsonb(counts), "error": error}
        phases = Json(self.clock.phases)
        self.workspace.execute("catalogue.finish_run", {"run": self.run, "phases": phases} | ending)


@contextmanager
def recorded(workspace: Workspace, policy_hash: str, clock: Clock) -> Iterator[Entry]:
    """The caller finishes the entry inside its transaction. A failure is recorded here."""
    (run,) = workspace.row("catalogue.start_run", {"policy_hash": policy_hash})
    entry = Entry(workspace, run, clock)
    try:
        yield entry
    except BaseException as error:
        with suppress(psycopg.Error):  # with the connection gone, the next run closes the entry
            outcome = "failed" if isinstance(error, Exception) else "interrupted"
            entry.finish(outcome, error=_safe_text(error))
        raise


def _safe_text(error: BaseException) -> str:
    if isinstance(error, psycopg.Error):
        error = explain(error)
    return str(error) if isinstance(error, PgveilError) else type(error).__name__
