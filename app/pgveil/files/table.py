"""A small table, such as a product list, read whole."""

from itertools import chain
from pathlib import Path

from pgveil.files.formats.grid import open_grid
from pgveil.files.guessing.settle import settle_table
from pgveil.files.header import Header
from pgveil.job.source import Source


def read_table(path: Path, encoding: str) -> tuple[list[str], list[list[str]]]:
    """The names in the first row, and the rows below it as trimmed text, one cell for each name."""
    with open_grid(settle_table(Source(file=path, encoding=encoding))) as grid:
        header = Header.at(grid.head, 0)
        rows = []
        for chunk in grid.below(header.height):
            header.check_widths(chunk)
            chunk.refuse_nul(chain.from_iterable(chunk.rows))
            rows += [[cell.strip() for cell in row[: len(header.names)]] for row in chunk.rows]
    return header.names, rows
