"""Which character separates the cells of a text file."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pgveil.errors import InputError
from pgveil.files.faults import fault
from pgveil.files.formats.delimited import split_lines
from pgveil.files.formats.text import suffix
from pgveil.files.header import find_names

MARKS = "\t;,|"  # of two that are equally common in a line, the earlier is the separator
MARK = re.compile(f"[{MARKS}]")

_QUOTED = re.compile(f'(?<![^{MARKS} ])"(?:[^"]|"")*+"')
_CODES = re.compile(r"(?:\d+|\S)(?: +(?:\d+|\S))+")


def outside_quotes(line: str) -> str:
    return _QUOTED.sub('""', line).strip()


def commonest_mark(text: str) -> str | None:
    return max(MARKS, key=text.count) if MARK.search(text) else None


def are_codes(text: str) -> bool:
    """Whether this is numbers or single letters between spaces, and so no product's name."""
    return _CODES.fullmatch(text) is not None


def table_separator(lines: Sequence[str], names: Sequence[str]) -> str:
    """The separator that finds `names` in a header, else the one that gives even rows."""

    def merit(separator: str) -> tuple[bool, bool, int, int]:
        rows = split_lines(lines[:200], separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        found = bool(names) and find_names(rows, names) is not None
        return found, separator != " " and count > 1, count, width

    return max(",;\t| ", key=merit)


def basket_separator(path: Path, lines: Sequence[str]) -> str:
    """The first lines that can be split decide, and later lines can only object.

    A file that grows at its end is therefore read as before, or refused.
    """
    lines = [line for line in map(str.strip, lines) if line]
    bare = list(map(outside_quotes, lines))
    # A quoted cell with a mark in it, alone on its line, may be a whole basket.
    ends = (
        MARK.search(line if rest == '""' else rest) for line, rest in zip(lines, bare, strict=True)
    )
    leading = next((number for number, end in enumerate(ends) if end), len(lines))
    spaced = [line for line in bare[:leading] if " " in line]
    mark = next(filter(None, map(commonest_mark, bare)), None)
    is_csv = suffix(path) in (".csv", ".tsv")
    if spaced and (not is_csv or _read_as_words(spaced)):
        if mark or leading < len(lines):
            raise _unclear(path, " ", mark or ",")
        return " "
    if mark:
        _check_rivals(path, bare, mark, MARKS if is_csv else MARKS + " ")
        return mark
    if spaced and leading == len(lines):
        raise _unclear(path, " ", ",")
    return "," if is_csv or leading < len(lines) else " "


def _read_as_words(lines: list[str]) -> bool:
    """Whether lines with spaces are baskets, not one-item baskets such as "whole milk"."""
    distinct = set(lines)
    words = Counter(word for line in distinct for word in set(line.split()))
    return are_codes(lines[0]) or (len(distinct) >= 3 and max(words.values()) > 1)


def _check_rivals(path: Path, lines: list[str], mark: str, rivals: str) -> None:
    marked = sum(mark in line for line in lines)
    for rival in rivals.replace(mark, ""):
        if rival == " ":  # names have spaces, so only a run of lines without the mark objects
            objects = sum(rival in line and mark not in line for line in lines) > max(marked, 2)
        else:
            objects = sum(rival in line for line in lines) >= marked
        if objects:
            raise _unclear(path, mark, rival)


def spelt(separator: str) -> str:
    return '"\\t"' if separator == "\t" else f'"{separator}"'


def _unclear(path: Path, one: str, other: str) -> InputError:
    return fault(
        path,
        f"it is unclear whether {spelt(one)} or {spelt(other)} separates the items. "
        "Set source.separator to the right one.",
    )
