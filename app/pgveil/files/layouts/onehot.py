"""A one-hot matrix: a column for each item, a row for each transaction."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from pgveil import limits
from pgveil.files.booleans import is_held
from pgveil.files.faults import fault
from pgveil.files.formats.grid import Grid
from pgveil.files.header import UNNAMED_KEY, Header, is_unnamed
from pgveil.files.layouts.batches import Part, basket_ids, basket_part, column, stream
from pgveil.files.layouts.vocabulary import NO_ITEM, TOO_LONG, CellError, Codes, Vocabulary
from pgveil.files.lines import Lines
from pgveil.files.rows import Chunk
from pgveil.job.source import Source

_TOTALS = frozenset(["Total", "TOTAL", "total", "Grand Total", "Sum", "All"])


def read_onehot(grid: Grid, source: Source) -> Lines:
    head = grid.head
    header = grid.header(source) if source.header or source.transaction else Header.at(head, 0)
    key_names = source.transaction or ((UNNAMED_KEY,) if source.row_numbers else ())
    keys = [0] if source.row_numbers else header.positions(head, source.transaction)
    ignored = {"", *map(str.strip, source.ignore)}
    others = [i for i in range(len(header.names)) if i not in keys]
    if others[:1] == [0] and is_unnamed(header.names[0]):  # row numbers, beside the job's key
        others = others[1:]
    unnamed = [i for i in others if not header.names[i]]
    positions = [i for i in others if header.names[i] not in ignored]
    names = [header.names[position] for position in positions]
    _check_names(head, names)
    flags = Codes(lambda cell: 0 if cell in ignored else _flag(cell))
    # An item is numbered when a row first holds it: a column of noughts is no item.
    vocabulary = Vocabulary(())
    cells = itemgetter(*positions, positions[0])  # with one position, it would give no tuple
    codes = np.full(len(names), NO_ITEM, np.int32)

    def read(chunk: Chunk) -> Part:
        header.check_widths(chunk)
        for position in unnamed:
            if any(column(chunk, position)):
                raise fault(head.path, f"column {position + 1} has no name. Name it in the header.")
        shape = (len(chunk.rows), len(names) + 1)
        held = flags.of(chunk, chain.from_iterable(map(cells, chunk.rows)), shape[0] * shape[1])
        ids, keyed = basket_ids(chunk, keys)
        for values in ids:
            if totals := _TOTALS.intersection(values):
                raise chunk.fault(values.index(min(totals)), "this is a row of totals. Remove it.")
        rows, items = np.nonzero(held.reshape(shape)[:, :-1] * keyed[:, None])
        for item in dict.fromkeys(items[codes[items] == NO_ITEM].tolist()):
            codes[item] = vocabulary.codes[names[item]]
        return basket_part(chunk, ids, np.bincount(rows, minlength=shape[0]), codes[items])

    return stream(head.path, map(read, grid.below(header.height)), vocabulary.items, key_names)


def _flag(cell: str) -> int:
    value = is_held(cell)
    if value is None:
        raise CellError(
            "a cell of a one-hot matrix is neither a quantity nor true or false (TRUE or FALSE, "
            "yes or no). Name an id column in source.transaction, and list other columns, or "
            "values that mean false, in source.ignore."
        )
    return int(value)


def _check_names(head: Chunk, names: Sequence[str]) -> None:
    if not names:
        raise fault(head.path, "the header names no item. Check source.separator.")
    if max(map(len, names)) > limits.ITEM_LENGTH:
        raise fault(head.path, TOO_LONG)
    head.refuse_nul(names)
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise fault(
            head.path,
            "two columns have the same name. Merge them, or rename one.",
            detail=f"The name is {name[:80]!r}.",
        )
