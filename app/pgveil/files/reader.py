"""Opens a source file as batches of lines."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pgveil.errors import InputError
from pgveil.files.formats.grid import open_grid
from pgveil.files.layouts.baskets import read_baskets
from pgveil.files.layouts.onehot import read_onehot
from pgveil.files.layouts.order_lines import read_order_lines
from pgveil.files.lines import Lines
from pgveil.job.source import Source


@contextmanager
def read_lines(source: Source, columns: Sequence[str] = ()) -> Iterator[Lines]:
    """`columns` are released beside the key and the item.

    A fault may lie anywhere in the file, so the batches count only once all have been read.
    """
    layout = source.resolved_layout
    if columns and layout != "lines":
        raise InputError(
            "release.columns needs order lines, but the source is read as "
            f"{'baskets' if layout == 'baskets' else 'a one-hot matrix'}. Remove it, or name the "
            "file's columns in source.transaction and source.item."
        )
    with open_grid(source, columns) as grid:
        if layout == "lines":
            yield read_order_lines(grid, source, columns)
        elif layout == "onehot":
            yield read_onehot(grid, source)
        else:
            yield read_baskets(grid, source)


def item_names(source: Source) -> dict[str, str]:
    """The name of each number in an SPMF file with @ITEM lines; empty for any other source."""
    if source.file is None:
        return {}
    with open_grid(source) as grid:
        return grid.spmf_names or {}
