"""A column of sampled cells."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, islice

from pgveil.files.guessing.spellings import DATE, DECIMAL, TIME, is_named
from pgveil.files.header import is_unnamed
from pgveil.files.rows import Row


class Column:
    def __init__(self, name: str, number: int, cells: list[str]) -> None:
        self.name, self.number, self.cells = name, number, cells
        self.values = dict.fromkeys(filter(None, cells)).keys()
        self.filled = 1 - cells.count("") / max(len(cells), 1)
        self.is_full = self.filled > 0.9
        self.is_unique = self.is_full and len(self.values) == len(cells) - cells.count("")

    def share(self, pattern: str) -> float:
        values = list(islice(self.values, 200))
        return sum(map(bool, map(re.compile(pattern).fullmatch, values))) / max(len(values), 1)

    @cached_property
    def is_date(self) -> bool:
        return self.share(DATE) > 0.9

    @cached_property
    def is_measure(self) -> bool:
        return self.is_date or self.share(f"{DECIMAL}|{TIME}") > 0.2

    @cached_property
    def is_code(self) -> bool:
        return self.is_full and self.share(r"[^\s@]*\d[^\s@]*") > 0.9 and not self.is_measure

    @cached_property
    def is_count(self) -> bool:
        """Quantities, sizes and line numbers are small numbers."""
        small = [re.fullmatch(r"(-?\d\d?(\.0)?)?", cell) for cell in self.cells[:200]]
        return sum(map(bool, small)) > 0.9 * len(small)


def columns_of(names: Sequence[str], rows: Sequence[Row]) -> list[Column]:
    """A column without a name is empty, or has the row numbers of R or pandas."""
    return [
        Column(name, i + 1, [row[i].strip() if i < len(row) else "" for row in rows])
        for i, name in enumerate(names)
        if not is_unnamed(name)
    ]


def named(columns: Sequence[Column], *patterns: str) -> list[Column]:
    """The columns that match the first pattern that any does."""
    return next(filter(None, ([c for c in columns if is_named(c.name, p)] for p in patterns)), [])


def groups(*columns: Column) -> int:
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def runs(*columns: Column) -> int:
    return sum(1 for _ in groupby(zip(*(column.cells for column in columns), strict=True)))


def is_grouped(*columns: Column) -> bool:
    """Whether values repeat, and rows with equal values stand together."""
    return 1 < runs(*columns) < min(len(columns[0].cells), 1.05 * groups(*columns))
