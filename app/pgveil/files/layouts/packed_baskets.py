"""Baskets that are packed into one cell, such as "milk,bread" or "['milk', 'bread']"."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from pgveil.files.formats.delimited import split_lines
from pgveil.files.guessing.separators import are_codes, commonest_mark
from pgveil.files.itemsets import parse_itemset
from pgveil.files.rows import Chunk, Row, filled

Splitter = Callable[[str], list[str]]


def find_splitter(rows: Sequence[Row], item_separator: str | None) -> Splitter | None:
    """The first row that can hold two items decides, so rows added later change nothing."""
    if item_separator is not None:
        return partial(_split, item_separator) if item_separator else None
    spaced = False
    for cells in map(filled, rows):
        if len(cells) > 1:
            return None
        for cell in cells:
            if parse_itemset(cell) and not cell.startswith("("):
                return _split_brackets
            if mark := commonest_mark(cell) or (" " if are_codes(cell) and not spaced else None):
                return partial(_split, mark)
            spaced = spaced or " " in cell
    return None


def unpack(chunk: Chunk, splitter: Splitter) -> Chunk:
    baskets = []
    for number, cells in enumerate(map(filled, chunk.rows)):
        if len(cells) > 1:
            raise chunk.fault(
                number,
                "this row has several cells, but an earlier one seems to have a whole basket in "
                'one cell. If each cell is one item, set source.item_separator = "".',
            )
        baskets.append(splitter(cells[0]) if cells else [])
    return replace(chunk, rows=baskets)


def _split(separator: str, cell: str) -> list[str]:
    if '"' not in cell and "\n" not in cell:
        return cell.split(separator)
    return [item for row in split_lines(cell.splitlines(), separator) for item in row]


def _split_brackets(cell: str) -> list[str]:
    items = parse_itemset(cell)
    return cell.split(",") if items is None else items
