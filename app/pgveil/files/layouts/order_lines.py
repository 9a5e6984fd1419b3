"""Order lines: a header, then a row for each item of a transaction."""

from collections.abc import Sequence
from operator import ne

import numpy as np

from pgveil.files.formats.grid import Grid
from pgveil.files.layouts.batches import Part, check_keys, column, pick, stream
from pgveil.files.layouts.vocabulary import NO_ITEM, Codes, Vocabulary
from pgveil.files.lines import Batch, Lines
from pgveil.files.rows import Chunk
from pgveil.job.source import Source


def read_order_lines(grid: Grid, source: Source, columns: Sequence[str]) -> Lines:
    assert source.item is not None
    header = grid.header(source)
    *keys, item = header.positions(grid.head, source.named_columns)
    released = header.positions(grid.head, columns)
    vocabulary = Vocabulary(source.ignore)

    def read(chunk: Chunk) -> Part:
        header.check_widths(chunk)
        return _part(chunk, vocabulary.codes, keys, item, released)

    parts = map(read, grid.below(header.height))
    return stream(grid.head.path, parts, vocabulary.items, source.transaction, source.item, columns)


def _part(chunk: Chunk, codes: Codes, keys: list[int], item: int, released: list[int]) -> Part:
    count = len(chunk.rows)
    cells = [column(chunk, position) for position in keys]
    is_start = np.zeros(count, np.bool_)
    for values in cells:
        is_start |= np.frombuffer(bytes(map(ne, values, [None, *values], strict=False)), np.bool_)
    starts = np.flatnonzero(is_start)
    ids = [pick(values, is_start) for values in cells]
    group = np.cumsum(is_start) - 1
    item_cells = column(chunk, item)
    for row in np.flatnonzero(~check_keys(chunk, ids, starts)[group]).tolist():
        item_cells[row] = ""  # an item that only such rows hold is not in the source
    items = codes.of(chunk, item_cells, count)
    wanted = items != NO_ITEM
    sizes = np.bincount(group[wanted], minlength=len(starts)).astype(np.int32)
    batch = Batch(
        ids if sizes.all() else [pick(values, sizes > 0) for values in ids],
        sizes[sizes > 0],
        items[wanted],
        [_released(chunk, pick(column(chunk, position), wanted)) for position in released],
    )
    return Part(batch, count - len(batch.items), chunk.progress)


def _released(chunk: Chunk, values: list[str]) -> list[str | None]:
    chunk.refuse_nul(values)
    return list(map({"": None}.get, values, values, strict=True))
