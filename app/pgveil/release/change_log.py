"""The log of each view's changes, from which `export --since` is written."""

from psycopg.sql import Composable, Literal

from pgveil.catalogue import releases
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.catalogue.runs import is_finished
from pgveil.dataset import edits
from pgveil.errors import InputError
from pgveil.release.view import View

DAYS = 35  # for which a run's changes are kept
_WHOLE = "Send a whole export, and use --since with its run from then on."


class ChangeLog:
    """For one run. `previous` is None if it starts a ledger."""

    def __init__(self, run: int, previous: ReleaseRecord | None) -> None:
        self._run, self._previous = run, previous
        self.since: dict[str, int] = {}  # for each table, the run after which its log is complete

    def open(self, view: View) -> int | None:
        """Call it before the view's table is written. Return the run to log that under, if any."""
        dataset, previous, record = view.dataset, self._previous, view.record()
        old = record and (record.slice.table if record.slice else "release")
        shape = record.slice.shape if record and record.slice else previous and previous.shape
        is_same = old == dataset.release and shape and shape.stored == dataset.shape.stored
        goes_on = is_same and previous and not previous.edited
        if not (previous and goes_on and dataset.has(dataset.release)):
            dataset.drop(dataset.changes, exactly=True)
            self.since[dataset.release] = self._run
            return None
        if not dataset.has(dataset.changes):
            dataset.execute("changes.create")
        expired = dataset.value("changes.last_expired", {"days": DAYS}) or 0
        self.since[dataset.release] = _forget(view, previous, expired)
        return self._run


def purge(views: list[View], last: ReleaseRecord) -> None:
    """Call it once the ledger is purged."""
    logged = [view for view in views if view.dataset.has(view.dataset.changes)]
    since = {
        v.dataset.release: _forget(v, last, v.value("changes.last_of_erased") or 0) for v in logged
    }
    if since:
        releases.save_changes_since(views[0].dataset.job, last.changes_since | since)


def changes_since(view: View, last: ReleaseRecord, run: int) -> Composable:
    """A relation with the view's columns, and the column `change`."""
    dataset = view.dataset
    if not is_finished(dataset.job, run):
        raise InputError(f"The job has no finished run {run}. `pgveil status` lists its runs.")
    if "change" in (column.name for _, column in dataset.shape.stored):
        raise InputError('The view has a column "change", as a file of changes must. Rename it.')
    if last.edited or edits.are_noted(dataset) or view.is_edited():
        raise InputError(f"Someone has edited the view since the last run. Run the job. {_WHOLE}")
    if run < (first := _since(view, last)):
        raise InputError(
            f"The view's changes are known only from run {first} on. Before that it was created, "
            f"reshaped, edited or purged, or more than {DAYS} days have passed. {_WHOLE}"
        )
    if not dataset.has(dataset.changes):
        return dataset.compose("changes.none", columns=view.columns)
    return dataset.compose("changes.since", columns=view.columns, run=Literal(run))


def _since(view: View, last: ReleaseRecord) -> int:
    return last.changes_since.get(view.dataset.release, last.run_id)


def _forget(view: View, last: ReleaseRecord, run: int) -> int:
    if run > _since(view, last):
        view.execute("changes.forget", {"run": run})
    return max(run, _since(view, last))
