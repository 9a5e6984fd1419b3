"""`pgveil export`: the release as a file."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pgveil.database.statements import execute
from pgveil.exporting.export import export_view
from pgveil.operations.session import JobPath, find_job, open_session, refuse_overwriting


@dataclass(frozen=True)
class Export:
    database: str
    file: Path
    rows: int
    guarded_cells: int  # CSV cells given an apostrophe, lest a spreadsheet run them


def export(
    job: JobPath, file: str | PathLike[str], *, database: str | None = None, exact: bool = False
) -> Export:
    """Write the view as .csv, .dat or .parquet."""
    spec, location = find_job(job, database)
    path = Path(file)
    refuse_overwriting(path, job, spec)
    with open_session(location) as session, session.connection.transaction():
        execute(session.connection, "session.one_snapshot")
        workspace, _ = session.released(spec.name)
        keys, item = workspace.shape.key_names, workspace.shape.item.name
        written = export_view(session.connection, workspace.view, keys, item, path, exact=exact)
    return Export(session.database, path, written.rows, written.guarded_cells)
