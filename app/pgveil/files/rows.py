"""Rows of text cells: what every format becomes before its layout is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from pgveil.errors import InputError
from pgveil.files.faults import NUL, fault

Row = Sequence[str]

NULLS = frozenset(["nan", "NaN", "NA", "N/A", "#N/A", "<NA>", "\\N", "NULL", "null", "None"])
"""What programs write for an empty cell."""


@dataclass(frozen=True)
class Chunk:
    """A run of rows. Cells still have their spaces."""

    path: Path
    rows: Sequence[Row]
    numbers: Sequence[int]  # the line on which each row starts
    progress: float

    def fault(self, row: int, message: str, *, detail: str = "") -> InputError:
        return fault(self.path, message, self.numbers[row], detail=detail)

    def below(self, count: int) -> Chunk:
        return replace(self, rows=self.rows[count:], numbers=self.numbers[count:])

    def refuse_nul(self, cells: Iterable[str]) -> None:
        """The cells, which come from this chunk, are on their way to the database."""
        if "\0" in "".join(cells):
            row = next(i for i, row in enumerate(self.rows) if "\0" in "".join(row))
            raise self.fault(row, NUL)

    def without_nulls(self, markers: Sequence[str]) -> Chunk:
        blank = dict.fromkeys(markers, "").get
        rows = [tuple(map(blank, map(str.strip, row), row, strict=True)) for row in self.rows]
        return replace(self, rows=rows).without_blanks()

    def without_blanks(self) -> Chunk:
        if all(map(any, self.rows)):
            return self
        filled = list(map(any, self.rows))
        rows, numbers = compress(self.rows, filled), compress(self.numbers, filled)
        return replace(self, rows=list(rows), numbers=list(numbers))


def filled(row: Row) -> list[str]:
    return [cell for cell in map(str.strip, row) if cell]


def cell_text(value: object) -> str:
    """A typed cell as a spreadsheet shows it: 7, not 7.0."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()
