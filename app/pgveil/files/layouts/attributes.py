"""A table of nominal attributes: a row for each transaction, and `column=value` for each cell."""

from dataclasses import replace
from itertools import chain

import numpy as np

from pgveil.files.formats.grid import Grid
from pgveil.files.layouts.batches import Part, basket_ids, basket_part, stream
from pgveil.files.layouts.item_columns import ItemColumns
from pgveil.files.layouts.vocabulary import Vocabulary
from pgveil.files.lines import Lines
from pgveil.files.rows import Chunk, Row
from pgveil.job.source import Source


def read_attributes(grid: Grid, source: Source) -> Lines:
    columns, vocabulary = ItemColumns(grid, source), Vocabulary(source.ignore)

    def items(row: Row) -> list[str]:
        cells = zip(columns.names, (row[i].strip() for i in columns.positions), strict=True)
        return [f"{name}={value}" for name, value in cells if value not in columns.ignored]

    def read(chunk: Chunk) -> Part:
        columns.check(chunk)
        ids, keyed = basket_ids(chunk, columns.keys)
        rows = [items(row) if whole else [] for row, whole in zip(chunk.rows, keyed, strict=True)]
        widths = np.fromiter(map(len, rows), np.intp, len(rows))
        codes = vocabulary.codes.of(replace(chunk, rows=rows), chain(*rows), int(widths.sum()))
        return basket_part(chunk, ids, widths, codes)

    parts = map(read, grid.below(columns.header.height))
    return stream(grid.head.path, parts, vocabulary.items, columns.key_names)
