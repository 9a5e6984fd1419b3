"""Lines of text as rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pgveil.errors import InputError
from pgveil.files.faults import fault
from pgveil.files.formats.text import LINE_LENGTH, Block
from pgveil.files.rows import Chunk, Row
from pgveil.job.source import Quoting

# A quoted cell may hold a whole basket. The csv module has one limit for the whole process.
csv.field_size_limit(max(csv.field_size_limit(), 4 * LINE_LENGTH))

_OPEN_LINES = 10_000  # a cell that runs over more lines than this has lost its closing quote


class QuotingError(InputError):
    """The quotes of a file are not those of the dialect."""

    def __init__(self, path: Path, line: int, cause: str, advice: str) -> None:
        super().__init__(str(fault(path, f"{cause}. {advice}", line)))
        self.line, self.cause = line, cause


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoting: Quoting = "loose"

    def reader(self, lines: Iterable[str], *, strict: bool = False) -> Any:
        escapes = self.quoting == "backslash"
        if escapes:  # any other backslash, as in \N, stands for itself
            others = re.compile(rf'(\\["\\{re.escape(self.separator)}])|\\')
            lines = (others.sub(lambda found: found[1] or "\\\\", line) for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if escapes else None,
            skipinitialspace=True,
            strict=strict,
        )

    def split(self, lines: Iterable[str], *, strict: bool = False) -> list[Row]:
        # The garbage collector stops watching a tuple of strings, but scans lists again and again.
        return list(map(tuple, self.reader(lines, strict=strict)))


def split_lines(lines: Iterable[str], separator: str) -> list[Row]:
    return Dialect(separator).split(lines)


def read_chunks(
    path: Path, blocks: Iterable[Block], dialect: Dialect, longest: int = LINE_LENGTH
) -> Iterator[Chunk]:
    """Blank rows are left out. A quoted cell may run over lines, and so over blocks."""
    rest: list[str] = []
    first = 1
    for block in blocks:
        first = block.first - len(rest)
        lines = rest + block.lines
        # The extra line comes back as a row of its own unless a quote is still open.
        try:
            rows, regular = dialect.split([*lines, "\n"], strict=dialect.quoting != "loose"), True
        except csv.Error:
            rows, regular = dialect.split([*lines, "\n"]), False
        if len(rows) > len(lines):
            numbers: range | list[int] = range(first, first + len(rows))
        else:
            numbers = _row_numbers(path, lines, first, dialect)
        if not regular:
            _check_quotes(path, lines[: numbers[-1] - first], first, dialect)
        rest = lines[numbers[-1] - first :]
        first = numbers[-1]
        if len(rest) > _OPEN_LINES or sum(map(len, rest)) > longest:
            break
        yield Chunk(path, rows[:-1], numbers[:-1], block.progress).without_blanks()
    if rest:
        raise _unclosed(path, first)


def _check_quotes(path: Path, lines: list[str], first: int, dialect: Dialect) -> None:
    """Only spaces may follow a closing quote. After anything else, the csv module drops quotes."""
    padding = re.compile(rf'" +(?=[{re.escape(dialect.separator)}\r\n]|$)')
    reader = dialect.reader((padding.sub('"', line) for line in lines), strict=True)
    try:
        list(reader)
    except csv.Error:
        advice = (
            'Set source.quoting to "backslash" if the file writes a quote inside a cell as \\", '
            'to "none" if quotes are part of the text, or to "loose" to drop such quotes.'
        )
        line = first + reader.line_num - 1
        raise QuotingError(path, line, "a quote ends in the middle of a cell", advice) from None


def _row_numbers(path: Path, lines: list[str], first: int, dialect: Dialect) -> list[int]:
    """Where each row starts, given that some run over lines."""
    reader = dialect.reader([*lines, "\n"])
    starts = [0]
    for row in reader:
        start, end = starts[-1], reader.line_num
        if start + 1 < end <= len(lines) and _swallows_rows(lines[start:end], dialect, len(row)):
            raise _unclosed(path, first + start)
        starts.append(end)
    return [first + start for start in starts[:-1]]


def _swallows_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    """Whether a cell runs over these lines only because of a stray quote."""
    try:
        dialect.split(lines, strict=True)
    except csv.Error:
        return True
    return width > 1 and all(line.count(dialect.separator) == width - 1 for line in lines)


def _unclosed(path: Path, line: int) -> QuotingError:
    advice = (
        'Close it, or write a quote inside a cell as "" and put the cell in quotes. If the file '
        "has another kind of quoting, set source.quoting."
    )
    return QuotingError(path, line, "a quote opens a cell and is never closed", advice)
