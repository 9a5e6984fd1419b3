"""`pgveil purge`: erase what the ledger holds of transactions that have left the source."""

from collections.abc import Callable
from dataclasses import dataclass

from pgveil.catalogue.runs import recorded
from pgveil.database.session import open_session
from pgveil.dataset import ledger, lookups
from pgveil.dataset.lock import locked
from pgveil.errors import InputError
from pgveil.guarantees.ledger_fits import previous_release
from pgveil.operations.finding import JobPath, find_job, find_release
from pgveil.progress import Clock
from pgveil.release import change_log
from pgveil.release.view import views_of
from pgveil.sources.load import loading
from pgveil.suggest import counted

_MOST_DAYS = 36_500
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
    job: JobPath,
    *,
    database: str | None = None,
    older_than: int = 0,
    confirm: Callable[[str], bool] | None = None,
) -> Purged:
    """`older_than` is in days. `confirm` is given a question that says what will be lost."""
    if not 0 <= older_than <= _MOST_DAYS:
        raise InputError(f"--older-than must be a number of days from 0 to {_MOST_DAYS:,}.")
    spec, location = find_job(job, database)
    with open_session(location) as session:
        dataset, release = find_release(session, spec.name)
        if confirm and not confirm(
            f'Erase what the ledger of "{spec.name}" holds of transactions that have left the '
            f"source? {GIVES_UP}"
        ):
            raise InputError("Nothing was erased.")
        clock = Clock()
        with (
            locked(dataset.job) as dataset,
            recorded(dataset.job, release.policy_hash, clock) as record,
            loading(dataset, spec, clock) as loaded,
        ):
            last = previous_release(loaded, may_retype=False)
            assert last
            lookups.forget_departed(loaded.dataset, older_than)
            transactions, victims = ledger.purge(loaded.dataset, older_than)
            change_log.purge(views_of(dataset.shaped(last.shape)), last)
            waiting = loaded.dataset.value("ledger.count_leaving")
            record.end("purged", counts={"transactions": transactions, "victims": victims})
    warnings = [
        f"Not erased: {counted(waiting, 'transaction')} that the source lacks and the release "
        "still has. If the source is loaded in full, run the job, then purge it again."
    ]
    return Purged(
        spec.name, session.database, transactions, victims, GIVES_UP, warnings if waiting else []
    )
