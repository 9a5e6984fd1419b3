"""`pgveil purge`: erase what the ledger holds of transactions that have left the source."""

from collections.abc import Callable
from dataclasses import dataclass

from pgveil.database.session import open_session
from pgveil.dataset import ledger
from pgveil.dataset.lock import locked
from pgveil.errors import InputError
from pgveil.guarantees.ledger_fits import previous_release
from pgveil.operations.finding import JobPath, find_job, find_release
from pgveil.progress import Clock
from pgveil.sources.load import loading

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
        view, _ = find_release(session, spec.name)
        if confirm and not confirm(
            f'Erase what the ledger of "{spec.name}" holds of transactions that have left the '
            f"source? {GIVES_UP}"
        ):
            raise InputError("Nothing was erased.")
        with locked(view.dataset.job) as dataset, loading(dataset, spec, Clock()) as loaded:
            previous_release(loaded, may_retype=False)
            transactions, victims = ledger.purge(loaded.dataset)
            waiting = loaded.dataset.value("ledger.count_leaving")
    warnings = [
        f"{waiting:,} more transactions have left the source and are still in the release. Run the "
        "job, then purge it again."
    ]
    return Purged(
        spec.name, session.database, transactions, victims, GIVES_UP, warnings if waiting else []
    )
