"""Opens a source file as batches of lines."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pgveil.errors import InputError
from pgveil.files.formats import spmf
from pgveil.files.formats.grid import open_grid
from pgveil.files.formats.text import WHOLE, Span
from pgveil.files.layouts.attributes import read_attributes
from pgveil.files.layouts.baskets import read_baskets
from pgveil.files.layouts.onehot import read_onehot
from pgveil.files.layouts.order_lines import read_order_lines
from pgveil.files.lines import Lines
from pgveil.job.source import LAYOUT_NAMES, Source
lazy from pgveil.files.guessing.settle import settle, settle_format


@contextmanager
def read_settled(
    source: Source, columns: Sequence[str] = (), *, inherited: bool = False, span: Span = WHOLE
) -> Iterator[Lines]:
    """Reads as the keys say, and guesses nothing.

    `columns` are released beside the key and the item. `inherited` is for a job that was published
    before readings were stored: its keys and items keep the spellings that its ledger has.

    A fault may lie anywhere in the file, so the batches count only once all have been read.
    """
    layout = source.resolved_layout
    if columns and layout != "lines":
        raise InputError(
            "release.columns needs order lines, but the source is read as "
            f"{LAYOUT_NAMES[layout]}. Remove it, or name the file's columns in source.transaction "
            "and source.item."
        )
    with open_grid(source, columns, inherited=inherited, span=span) as grid:
        if layout == "lines":
            yield read_order_lines(grid, source, columns)
        elif layout == "onehot":
            yield read_onehot(grid, source)
        elif layout == "attributes":
            yield read_attributes(grid, source)
        else:
            yield read_baskets(grid, source, inherited=inherited)


@contextmanager
def read_lines(source: Source, columns: Sequence[str] = ()) -> Iterator[Lines]:
    """Reads a file that belongs to no job, and settles the keys that `source` leaves out."""
    with read_settled(settle(source), columns) as lines:
        yield lines


def item_names(source: Source) -> dict[str, str]:
    """The name of each number in an SPMF file with @ITEM lines; empty for any other source."""
    first = source.with_keys(file=source.paths()[0]) if source.file else None
    if first is None or settle_format(first).format != "spmf":
        return {}
    return spmf.read_names(first.path, source.encoding)
