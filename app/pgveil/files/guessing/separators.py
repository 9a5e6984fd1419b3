"""Which character separates the cells of a text file, and the items within a cell.

These rules also settle the jobs that pgveil 0.1.0 published, so their results must not change.
"""

import re
from collections import Counter
from collections.abc import Sequence

from pgveil.files.formats.delimited import split_lines
from pgveil.files.header import find_names
from pgveil.files.itemsets import parse_itemset
from pgveil.files.marks import MARK, MARKS, commonest_mark, outside_quotes
from pgveil.files.rows import Row, filled
from pgveil.job.source import BRACKETS

_CODES = re.compile(r"(?:\d+|\S)(?: +(?:\d+|\S))+")  # numbers or letters, so no product's name


def table_separator(lines: Sequence[str], names: Sequence[str]) -> str:
    """The separator that finds `names` in a header, else the one that gives even rows."""

    def merit(separator: str) -> tuple[bool, bool, int, int]:
        rows = split_lines(lines[:200], separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        found = bool(names) and find_names(rows, names) is not None
        return found, separator != " " and count > 1, count, width

    return max(",;\t| ", key=merit)


def basket_separators(lines: Sequence[str], is_csv: bool) -> list[str]:
    """The separator of the first lines that can be split, and any that other lines suggest."""
    lines = filled(lines)
    bare = list(map(outside_quotes, lines))
    # A quoted cell with a mark in it, alone on its line, may be a whole basket.
    marked = [MARK.search(lines[i] if rest == '""' else rest) for i, rest in enumerate(bare)]
    spaced = [line for line in bare[: [*map(bool, marked), True].index(True)] if " " in line]
    mark = next(filter(None, map(commonest_mark, bare)), None)
    words = Counter(word for line in set(spaced) for word in set(line.split()))
    are_baskets = len(set(spaced)) >= 3 and max(words.values()) > 1  # unlike "whole milk"
    if spaced and (not is_csv or are_baskets or _CODES.fullmatch(spaced[0])):
        return [" ", mark or ","] if any(marked) else [" "]
    if not mark:
        return [" ", ","] if spaced and not any(marked) else ["," if is_csv or any(marked) else " "]
    count = sum(mark in line for line in bare)
    rivals = [rival for rival in MARKS if sum(rival in line for line in bare) >= count]
    if not is_csv and sum(" " in line and mark not in line for line in bare) > max(count, 2):
        rivals.append(" ")
    return rivals


def item_separators(rows: Sequence[Row], inherited: bool) -> list[str]:
    """The first row that can hold two items decides. Where each has one phrase, it is open."""
    spaced = 0
    for cells in map(filled, rows):
        if len(cells) > 1:
            return [""]
        for cell in cells:
            is_unquoted = not inherited and re.fullmatch(r"\[[^][,]*,[^][]*\]", cell)
            if is_unquoted or (parse_itemset(cell) and not cell.startswith("(")):
                return [BRACKETS]
            if mark := commonest_mark(cell) or (not spaced and _CODES.fullmatch(cell) and " "):
                return [mark]
            spaced += " " in cell
    return ["", " "] if 2 * spaced > len(rows) else [""]
