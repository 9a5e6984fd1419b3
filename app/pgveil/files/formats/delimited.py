"""Lines of text as rows of cells."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from pgveil.errors import InputError
from pgveil.files.faults import fault
from pgveil.files.formats.text import LINE_LENGTH, Block
from pgveil.files.rows import Chunk, Row

# A quoted cell may hold a whole basket. The csv module has one limit for the whole process.
csv.field_size_limit(max(csv.field_size_limit(), 4 * LINE_LENGTH))

_OPEN_LINES = 10_000  # a cell that runs over more lines than this has lost its closing quote


def split_lines(lines: Iterable[str], separator: str) -> list[Row]:
    # The garbage collector stops watching a tuple of strings, but would scan lists again and again.
    return list(map(tuple, csv.reader(lines, delimiter=separator, skipinitialspace=True)))


def read_chunks(
    path: Path, blocks: Iterable[Block], separator: str, longest: int = LINE_LENGTH
) -> Iterator[Chunk]:
    """Blank rows are left out. A quoted cell may run over lines, and so over blocks."""
    rest: list[str] = []
    first = 1
    for block in blocks:
        first = block.first - len(rest)
        lines = rest + block.lines
        # The extra line comes back as a row of its own unless a quote is still open.
        rows = split_lines(chain(lines, ["\n"]), separator)
        if len(rows) > len(lines):
            numbers: range | list[int] = range(first, first + len(rows))
        else:
            numbers = _row_numbers(path, lines, first, separator)
        rest = lines[numbers[-1] - first :]
        first = numbers[-1]
        if len(rest) > _OPEN_LINES or sum(map(len, rest)) > longest:
            break
        yield Chunk(path, rows[:-1], numbers[:-1], block.progress).without_blanks()
    if rest:
        raise _unclosed(path, first)


def _row_numbers(path: Path, lines: list[str], first: int, separator: str) -> list[int]:
    """Where each row starts, given that some run over lines."""
    reader = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=True)
    starts = [0]
    for row in reader:
        start, end = starts[-1], reader.line_num
        if start + 1 < end <= len(lines) and _swallows_rows(lines[start:end], separator, len(row)):
            raise _unclosed(path, first + start)
        starts.append(end)
    return [first + start for start in starts[:-1]]


def _swallows_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether a cell runs over these lines only because of a stray quote."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return width > 1 and all(line.count(separator) == width - 1 for line in lines)


def _unclosed(path: Path, line: int) -> InputError:
    return fault(
        path,
        'a quote opens a cell and is never closed. Close it, or write a quote inside a cell as "" '
        "and put the cell in quotes.",
        line,
    )
