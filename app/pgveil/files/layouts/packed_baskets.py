"""Baskets that are packed into one cell, such as "milk,bread" or "['milk', 'bread']"."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pgveil.files.formats.delimited import split_lines
from pgveil.files.itemsets import parse_itemset
from pgveil.files.rows import Chunk, filled
from pgveil.job.source import BRACKETS

Splitter = Callable[[str], list[str]]


def splitter_for(item_separator: str, inherited: bool) -> Splitter:
    if item_separator == BRACKETS:
        return partial(_split_brackets, "" if inherited else "[]' ")
    return partial(_split, item_separator)


def unpack(chunk: Chunk, splitter: Splitter) -> Chunk:
    baskets = []
    for number, cells in enumerate(map(filled, chunk.rows)):
        if len(cells) > 1:
            raise chunk.fault(
                number,
                "this row has several cells, but the file is read as having each basket in "
                'one cell. If each cell is one item, set source.item_separator = "".',
            )
        baskets.append(splitter(cells[0]) if cells else [])
    return replace(chunk, rows=baskets)


def _split(separator: str, cell: str) -> list[str]:
    if '"' not in cell and "\n" not in cell:
        return cell.split(separator)
    return [item for row in split_lines(cell.splitlines(), separator) for item in row]


def _split_brackets(around: str, cell: str) -> list[str]:
    """Spark and Java print a list without quotes. `around` is then stripped from its items."""
    items = parse_itemset(cell)
    return [item.strip(around) for item in cell.split(",")] if items is None else items
