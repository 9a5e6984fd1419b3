"""Baskets: a row for each transaction, perhaps after its id."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter

import numpy as np

from pgveil.files.faults import fault
from pgveil.files.formats.grid import Grid
from pgveil.files.guessing import layout_signs, misreads
from pgveil.files.guessing.separators import MARK
from pgveil.files.header import UNNAMED_KEY, Header
from pgveil.files.layouts.batches import Part, basket_ids, basket_part, stream
from pgveil.files.layouts.packed_baskets import Splitter, find_splitter, unpack
from pgveil.files.layouts.vocabulary import CellError, Vocabulary
from pgveil.files.lines import Lines
from pgveil.files.rows import Chunk
from pgveil.job.source import Source


@dataclass(frozen=True)
class _Columns:
    """Where a row has its id and its items."""

    header: Header
    keys: list[int]
    item: int | None = None  # the one column that holds the basket, if the job names one
    first: int = 0  # otherwise the items start here

    def split(self, chunk: Chunk) -> tuple[list[list[str]], Chunk]:
        """The id columns, and the rows without them."""
        if self.item is not None:
            self.header.check_widths(chunk)
        elif not self.first:
            return [], chunk
        elif min(map(len, chunk.rows), default=self.first) < self.first:
            chunk = replace(chunk, rows=[[*row, *[""] * self.first] for row in chunk.rows])
        items = slice(self.first, None) if self.item is None else slice(self.item, self.item + 1)
        rows = list(map(itemgetter(items), chunk.rows))
        ids, keyed = basket_ids(chunk, self.keys)
        for row in np.flatnonzero(~keyed).tolist():
            rows[row] = ()
        return ids, replace(chunk, rows=rows)


def read_baskets(grid: Grid, source: Source) -> Lines:
    columns = _find_columns(grid, source)
    _, sample = columns.split(grid.head.below(columns.header.height))
    splitter = find_splitter(sample.rows, source.item_separator)
    trusted = source.layout is not None or grid.spmf_names is not None
    if not trusted:
        misreads.check_baskets(grid.head, columns.header, columns.keys, source.ignore)
        if splitter is None and source.item_separator is None:
            misreads.check_single_items(sample)
    vocabulary = Vocabulary(source.ignore, _item_check(grid, source), grid.spmf_names)
    parts = _parts(grid, columns, splitter, vocabulary, watch=not trusted)
    key_names = source.transaction or ((UNNAMED_KEY,) if columns.keys else ())
    return stream(grid.head.path, parts, vocabulary.items, key_names, source.item or "item")


def _find_columns(grid: Grid, source: Source) -> _Columns:
    head = grid.head
    if not source.named_columns:
        if layout_signs.is_indexed(head.rows):
            return _Columns(Header.at(head, 0), [0], first=1)
        return _Columns(Header.at(head, 0) if grid.has_schema else Header([], 0), [])
    header = grid.header(source)
    keys = header.positions(head, source.transaction)
    if source.item is not None:
        return _Columns(header, keys, header.positions(head, source.named_columns)[-1])
    if any(header.names[i] for i in range(int(header.has_index(head)), max(keys)) if i not in keys):
        raise fault(
            head.path,
            "the id of a basket must come before its items. If these are order lines, "
            "name the item's column in source.item.",
        )
    return _Columns(header, keys, first=max(keys) + 1)


def _item_check(grid: Grid, source: Source) -> Callable[[str], None]:
    """Refuses a cell that shows, anywhere in the file, that rows are being split wrongly."""
    spaces = grid.separator == " " and not grid.spmf_names
    numbers = grid.spmf_names == {}

    def check(item: str) -> None:
        if item.isdigit():
            return
        if numbers:
            raise CellError("a file with SPMF's comments holds only numbers. Remove the comments.")
        if spaces and ("\t" in item if source.separator else MARK.search(item)):
            raise CellError(
                "spaces separate the items of other lines, but this one has another separator. "
                'Use one throughout, or if it is part of an item, set source.separator = " ".'
            )
        if ("\n" in item or "\r" in item) and (spaces or MARK.search(item)):
            raise CellError("a quote is not closed on this line. Close it.")

    return check


def _parts(
    grid: Grid, columns: _Columns, splitter: Splitter | None, vocabulary: Vocabulary, *, watch: bool
) -> Iterator[Part]:
    alone = []
    for whole in grid.below(columns.header.height):
        keys, chunk = columns.split(whole)
        if splitter:
            chunk = unpack(chunk, splitter)
        widths = np.fromiter(map(len, chunk.rows), np.intp, len(chunk.rows))
        codes = vocabulary.codes.of(chunk, chain.from_iterable(chunk.rows), int(widths.sum()))
        part = basket_part(chunk, keys, widths, codes)
        sizes = part.batch.sizes
        alone.append(np.unique(part.batch.items[np.cumsum(sizes)[sizes == 1] - 1]))
        yield part
    if watch:
        cells = map(vocabulary.items.__getitem__, np.unique(np.concatenate(alone)).tolist())
        misreads.check_lone_cells(
            grid.head.path, list(cells), vocabulary.codes, grid.separator == " "
        )
