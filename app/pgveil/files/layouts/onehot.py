"""A one-hot matrix: a column for each item, a row for each transaction."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from pgveil import limits
from pgveil.files.booleans import boolean
from pgveil.files.faults import fault
from pgveil.files.formats.grid import Grid
from pgveil.files.guessing import layout_signs
from pgveil.files.header import UNNAMED_KEY, Header
from pgveil.files.layouts.batches import Part, basket_ids, basket_part, stream
from pgveil.files.layouts.vocabulary import NO_ITEM, TOO_LONG, CellError, Codes, Vocabulary
from pgveil.files.lines import Lines
from pgveil.files.rows import Chunk
from pgveil.job.source import Source

_BARE_FLAGS = ("0", "1", "TRUE", "FALSE")


def read_onehot(grid: Grid, source: Source) -> Lines:
    head = grid.head
    if source.header or source.transaction:
        header = grid.header(source)
    else:
        header = Header.at(head, 0 if grid.has_schema else layout_signs.matrix_header(head.rows))
        if not grid.has_schema and all(name.upper() in _BARE_FLAGS for name in header.names):
            raise head.fault(0, "the matrix has no header. List its columns in source.header.")
    indexed = header.has_index(head)
    key_names = source.transaction or ((UNNAMED_KEY,) if indexed else ())
    keys = header.positions(head, source.transaction) or ([0] if indexed else [])
    ignored = {"", *map(str.strip, source.ignore)}
    positions = _item_positions(head, header, {0, *keys} if indexed else set(keys), ignored)
    names = [header.names[position] for position in positions]
    flags = Codes(lambda cell: 0 if cell in ignored else _flag(cell))
    # An item is numbered when a row first holds it: a column of noughts is no item.
    vocabulary = Vocabulary(())
    cells = itemgetter(*positions, positions[0])  # with one position, it would give no tuple
    codes = np.full(len(names), NO_ITEM, np.int32)

    def read(chunk: Chunk) -> Part:
        header.check_widths(chunk)
        shape = (len(chunk.rows), len(names) + 1)
        held = flags.of(chunk, chain.from_iterable(map(cells, chunk.rows)), shape[0] * shape[1])
        ids, keyed = basket_ids(chunk, keys)
        rows, items = np.nonzero(held.reshape(shape)[:, :-1] * keyed[:, None])
        for item in dict.fromkeys(items[codes[items] == NO_ITEM].tolist()):
            codes[item] = vocabulary.codes[names[item]]
        return basket_part(chunk, ids, np.bincount(rows, minlength=shape[0]), codes[items])

    return stream(head.path, map(read, grid.below(header.height)), vocabulary.items, key_names)


def _flag(cell: str) -> int:
    value = boolean(cell)
    if value is None:
        raise CellError(
            "a cell of a one-hot matrix is neither true nor false (1 or 0, TRUE or FALSE, yes or "
            "no). Name an id column in source.transaction, and list other columns, or values "
            "that mean false, in source.ignore."
        )
    return int(value)


def _item_positions(head: Chunk, header: Header, ids: set[int], ignored: set[str]) -> Sequence[int]:
    others = [i for i in range(len(header.names)) if i not in ids]
    for position in others:
        below = (row[position : position + 1] for row in head.rows[header.height :])
        if not header.names[position] and any(map(any, below)):
            raise fault(head.path, f"column {position + 1} has no name. Name it in the header.")
    positions = [i for i in others if header.names[i] not in ignored]
    if not positions:
        raise fault(head.path, "the header names no item. Check source.separator.")
    if max(map(len, header.names)) > limits.ITEM_LENGTH:
        raise fault(head.path, TOO_LONG)
    name, count = Counter(header.names[i] for i in positions).most_common(1)[0]
    if count > 1:
        raise fault(
            head.path,
            "two columns have the same name. Merge them, or rename one.",
            detail=f"The name is {name[:80]!r}.",
        )
    return positions
