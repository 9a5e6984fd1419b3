"""A one-hot matrix: a column for each item, a row for each transaction."""

from itertools import chain
from operator import itemgetter

import numpy as np

from pgveil.files.booleans import is_held
from pgveil.files.formats.grid import Grid
from pgveil.files.layouts.batches import Part, basket_ids, basket_part, stream
from pgveil.files.layouts.item_columns import ItemColumns
from pgveil.files.layouts.vocabulary import NO_ITEM, CellError, Codes, Vocabulary
from pgveil.files.lines import Lines
from pgveil.files.rows import Chunk
from pgveil.job.source import Source

_TOTALS = frozenset(["Total", "TOTAL", "total", "Grand Total", "Sum", "All"])


def read_onehot(grid: Grid, source: Source) -> Lines:
    columns = ItemColumns(grid, source)
    positions, names, ignored = columns.positions, columns.names, columns.ignored
    flags = Codes(lambda cell: 0 if cell in ignored else _flag(cell))
    # An item is numbered when a row first holds it: a column of noughts is no item.
    vocabulary = Vocabulary(())
    cells = itemgetter(*positions, positions[0])  # with one position, it would give no tuple
    codes = np.full(len(names), NO_ITEM, np.int32)

    def read(chunk: Chunk) -> Part:
        columns.check(chunk)
        shape = (len(chunk.rows), len(names) + 1)
        held = flags.of(chunk, chain.from_iterable(map(cells, chunk.rows)), shape[0] * shape[1])
        ids, keyed = basket_ids(chunk, columns.keys)
        for values in ids:
            if totals := _TOTALS.intersection(values):
                raise chunk.fault(values.index(min(totals)), "this is a row of totals. Remove it.")
        rows, items = np.nonzero(held.reshape(shape)[:, :-1] * keyed[:, None])
        for item in dict.fromkeys(items[codes[items] == NO_ITEM].tolist()):
            codes[item] = vocabulary.codes[names[item]]
        return basket_part(chunk, ids, np.bincount(rows, minlength=shape[0]), codes[items])

    parts = map(read, grid.below(columns.header.height))
    return stream(grid.head.path, parts, vocabulary.items, columns.key_names)


def _flag(cell: str) -> int:
    value = is_held(cell)
    if value is None:
        raise CellError(
            "a cell of a one-hot matrix is neither a quantity nor true or false (TRUE or FALSE, "
            "yes or no). Name an id column in source.transaction, and list other columns, or "
            "values that mean false, in source.ignore."
        )
    return int(value)
