"""Baskets: a row for each transaction, perhaps after its id."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, starmap
from operator import itemgetter

import numpy as np

from pgveil.files.faults import fault
from pgveil.files.formats.grid import Grid
from pgveil.files.header import UNNAMED_KEY, Header, is_unnamed
from pgveil.files.layouts.batches import Part, basket_ids, basket_part, stream
from pgveil.files.layouts.packed_baskets import splitter_for, unpack
from pgveil.files.layouts.vocabulary import CellError, Vocabulary
from pgveil.files.lines import Lines
from pgveil.files.marks import MARK
from pgveil.files.rows import Chunk
from pgveil.job.source import Source


@dataclass(frozen=True)
class _Columns:
    """Where a row has its id and its items."""

    header: Header
    keys: list[int]
    items: slice
    ignored: frozenset[int] = frozenset()

    def split(self, chunk: Chunk) -> tuple[list[list[str]], Chunk]:
        """The id columns, and the rows without them."""
        first = self.items.start
        if self.ignored:
            blanked = [[c * (i not in self.ignored) for i, c in enumerate(r)] for r in chunk.rows]
            chunk = replace(chunk, rows=blanked)
        if self.items.stop is not None:
            self.header.check_widths(chunk)
        elif not first:
            return [], chunk
        elif min(map(len, chunk.rows), default=first) < first:
            chunk = replace(chunk, rows=[[*row, *[""] * first] for row in chunk.rows])
        rows = list(map(itemgetter(self.items), chunk.rows))
        ids, keyed = basket_ids(chunk, self.keys)
        for row in np.flatnonzero(~keyed).tolist():
            rows[row] = ()
        return ids, replace(chunk, rows=rows)


def read_baskets(grid: Grid, source: Source, *, inherited: bool = False) -> Lines:
    no_items = (*source.ignore, *(source.null or ()))
    vocabulary = Vocabulary(no_items, _item_check(grid, source), grid.spmf_names)

    def read(keys: list[list[str]], chunk: Chunk) -> Part:
        if source.item_separator:
            chunk = unpack(chunk, splitter_for(source.item_separator, inherited))
        widths = np.fromiter(map(len, chunk.rows), np.intp, len(chunk.rows))
        codes = vocabulary.codes.of(chunk, chain.from_iterable(chunk.rows), int(widths.sum()))
        return basket_part(chunk, keys, widths, codes)

    parts = starmap(read, keys_and_cells(grid, source))
    key_names = source.transaction or ((UNNAMED_KEY,) if source.row_numbers else ())
    return stream(grid.head.path, parts, vocabulary.items, key_names, source.item or "item")


def keys_and_cells(grid: Grid, source: Source) -> Iterator[tuple[list[list[str]], Chunk]]:
    """For each chunk, its id columns, and its rows with only the cells that hold items."""
    columns = _find_columns(grid, source)
    return map(columns.split, grid.below(columns.header.height))


def _find_columns(grid: Grid, source: Source) -> _Columns:
    head = grid.head
    ignored = frozenset(number - 1 for number in source.ignore_columns)
    if source.row_numbers:
        return _Columns(Header.at(head, 0), [0], slice(1, None), ignored)
    if not source.named_columns:
        return _Columns(Header([], int(grid.has_schema)), [], slice(0, None), ignored)
    header = grid.header(source)
    keys = header.positions(head, source.transaction)
    if source.item is not None:
        item = header.positions(head, source.named_columns)[-1]
        spreads = grid.has_schema and item == len(header.names) - 1  # as a Parquet list does
        return _Columns(header, keys, slice(item, None if spreads else item + 1))
    if any(not is_unnamed(header.names[i]) for i in set(range(max(keys))) - ignored - set(keys)):
        raise fault(
            head.path,
            "the id of a basket must come before its items. If these are order lines, name the "
            "item's column in source.item. List other columns in source.ignore_columns.",
        )
    return _Columns(header, keys, slice(max(keys) + 1, None), ignored)


def _item_check(grid: Grid, source: Source) -> Callable[[str], None]:
    """Refuses a cell that the file's format cannot hold."""
    spaces = source.separator == " " and not grid.spmf_names
    numbers = grid.spmf_names == {}

    def check(item: str) -> None:
        if item.isdigit():
            return
        if numbers:
            raise CellError('SPMF\'s format holds only numbers. Set source.format = "text".')
        if spaces and "\t" in item:
            raise CellError("spaces separate the items, but this line has a tab. Replace it.")
        if ("\n" in item or "\r" in item) and (spaces or MARK.search(item)):
            raise CellError("a quote is not closed on this line. Close it.")

    return check
