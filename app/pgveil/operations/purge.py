"""`pgveil purge`: erase what the ledger holds of transactions that have left the source."""

from collections.abc import Callable
from dataclasses import dataclass

from pgveil.database.locks import patiently
from pgveil.errors import InputError
from pgveil.operations.session import JobPath, find_job, locked, open_session
from pgveil.progress import Clock
from pgveil.release.continuity import comparable, continued
from pgveil.store.load import loading
from pgveil.store.workspace import Workspace

GIVES_UP = (
    "Copies that readers have kept of them no longer count toward the targets. If one comes back, "
    "it is taken for new and may lose another item, and its two copies then show the pattern."
)


@dataclass(frozen=True)
class Purged:
    job: str
    database: str
    transactions: int
    victims: int
    gives_up: str
    warnings: list[str]


def purge(
    job: JobPath, *, database: str | None = None, confirm: Callable[[str], bool] | None = None
) -> Purged:
    """`confirm` is given a question that says what is about to be lost."""
    spec, location = find_job(job, database)
    with open_session(location) as session:
        workspace, _ = session.released(spec.name)
        if confirm and not confirm(
            f'Erase what the ledger of "{spec.name}" holds of transactions that have left the '
            f"source? {GIVES_UP}"
        ):
            raise InputError("Nothing was erased.")
        with locked(workspace), loading(workspace, spec, Clock()) as loaded:
            past = comparable(continued(workspace, loaded), loaded)
            transactions, victims = workspace.row("ledger.purge")
            published = workspace.within("release", "pending" if past and not past.stale else None)
            (waiting,) = workspace.row("ledger.count_leaving", published=published)
            patiently(
                workspace.connection, "purge the ledger", lambda: _renew_statistics(workspace)
            )
            workspace.worn |= {"ledger", "departed", "pending", "sensitive_transactions"}
    warnings = [
        f"{waiting:,} more transactions have left the source and are still in the release. Run the "
        "job, then purge it again."
    ]
    return Purged(
        spec.name, session.database, transactions, victims, GIVES_UP, warnings if waiting else []
    )


def _renew_statistics(workspace: Workspace) -> None:
    for table in map(workspace.table, ("ledger", "pending", "sensitive_transactions")):
        for name, column in workspace.shape.stored_row()[:-1]:
            fields = {"table": table, "column": name, "declaration": column.declaration}
            workspace.execute("ledger.clear_statistics", None, **fields)
    workspace.execute("ledger.renew_statistics")
