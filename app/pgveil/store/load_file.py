"""Loading a file, whatever its layout."""

from collections.abc import Iterator

import numpy as np

from pgveil.files.lines import Lines
from pgveil.files.reader import read_lines
from pgveil.job.model import Job
from pgveil.progress import Clock
from pgveil.store import copying
from pgveil.store.load_baskets import append_baskets
from pgveil.store.load_lines import load_lines
from pgveil.store.records import Loaded
from pgveil.store.shape import BASKETS, Column, Shape
from pgveil.store.tables import Tables
from pgveil.store.workspace import Workspace


def load_file(
    workspace: Workspace, job: Job, before: Loaded | None, clock: Clock
) -> tuple[Tables, int]:
    """The tables, still open, and the number of rows that had no key or no item."""
    with read_lines(job.source, job.release.columns) as lines:
        workspace.shape = _shape(lines, job)
        tables = Tables(workspace, before)
        if lines.key_names:
            _stage(workspace, lines, clock)
            load_lines(tables, workspace.compose("source.staged"))
        elif not append_baskets(tables, lines, clock):
            return load_file(workspace, job, None, clock)
        return tables, lines.skipped


def _shape(lines: Lines, job: Job) -> Shape:
    if not lines.key_names:
        return BASKETS
    key, columns = tuple(map(Column, lines.key_names)), tuple(map(Column, lines.column_names))
    # An id column that the job does not name is the row number that R or pandas wrote.
    return Shape(key, Column(lines.item_name), columns, positional=not job.source.transaction)


def _stage(workspace: Workspace, lines: Lines, clock: Clock) -> None:
    workspace.execute("source.create_incoming")
    for data in copying.ahead(_as_text(lines)):
        copying.copy(workspace, "source.copy_incoming", data)
        clock.advance(lines.progress)
    workspace.execute("source.analyze_incoming")


def _as_text(lines: Lines) -> Iterator[bytes]:
    items: list[str] = []
    position = 0
    for batch in lines.batches:
        items += copying.escaped(lines.items[len(items) :])
        positions = map(str, range(position, position := position + len(batch.sizes)))
        groups = map("\t".join, zip(positions, *map(copying.escaped, batch.keys), strict=True))
        yield copying.text(
            np.fromiter(groups, dtype=object).repeat(batch.sizes).tolist(),
            map(items.__getitem__, batch.items.tolist()),
            *map(copying.escaped, batch.columns),
        )
