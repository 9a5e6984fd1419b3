"""`pgveil export`: the release as a file."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pgveil.database.session import open_session
from pgveil.errors import InputError
from pgveil.exporting.export import export_view
from pgveil.operations.finding import JobPath, find_job, find_release, find_view, refuse_overwriting
from pgveil.release.change_log import changes_since
from pgveil.release.pool import Pool
from pgveil.suggest import some


@dataclass(frozen=True)
class Export:
    database: str
    file: Path
    run: int  # that published the release: the next export can be since this one
    rows: int
    guarded_cells: int  # CSV cells given an apostrophe, lest a spreadsheet run them


def export(
    job: JobPath,
    file: str | PathLike[str],
    *,
    database: str | None = None,
    partner: str | None = None,
    since: int | None = None,
    exact: bool = False,
) -> Export:
    """Write the view, or its changes `since` a run. The file "-" is standard output."""
    spec, location = find_job(job, database)
    path = Path(file)
    refuse_overwriting(path, job, spec)
    with open_session(location) as session:
        find_release(session, spec.name)  # migrates the catalogue, if need be, before the snapshot
        with session.connection.transaction():
            session.execute("session.one_snapshot")
            dataset, release = find_release(session, spec.name)
            view = find_view(dataset, partner)
            if isinstance(view, Pool):
                names = some(one.name for one in view.parts())
                raise InputError(f"Say whose view to export, with --partner: {names}.")
            keys, item = release.shape.key_names, release.shape.item.name
            rows = view.field("view") if since is None else changes_since(view, release, since)
            written = export_view(
                view.connection, rows, keys, item, path, exact=exact, of_changes=since is not None
            )
    return Export(session.database, path, release.run_id, written.rows, written.guarded_cells)
