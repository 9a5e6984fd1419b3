"""Cuts: the parts into which a reader can divide the transactions, such as stores or months."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Integers, Numbers

MIN_EXPECTED = 5  # a cut that expects fewer occurrences says too little
STRETCHES = (4, 16)  # as in recount.cuts_of_whole

_DATE = re.compile(r"[1-9]\d{3}-\d\d-\d\d(?!\d)")  # as in fragment.cuts_of_column

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Dimension:
    """One way to divide the transactions. Each of its values is a cut."""

    name: str  # such as: store; placed, by month
    cuts: Numbers  # for each basket, its place in `labels`
    labels: Sequence[str]


def by_column(name: str, values: Sequence[str | None]) -> list[Dimension]:
    """For a column with one value for each basket, as text. Dates go by month and by weekday."""
    numbers: dict[str | None, int] = {}
    cuts = np.fromiter((numbers.setdefault(v, len(numbers)) for v in values), np.int32, len(values))
    whole = Dimension(name, cuts, [value or "none" for value in numbers])
    days = [_day(value) for value in numbers]
    if not any(days):
        return [whole]
    dated = list(zip(days, numbers, strict=True))  # a value that is no date stays a cut of its own
    months = [f"{day:%Y-%m}" if day else value for day, value in dated]
    weekdays = [calendar.day_name[day.weekday()] if day else value for day, value in dated]
    coarser = by_column(f"{name}, by month", months) + by_column(f"{name}, by weekday", weekdays)
    return [Dimension(one.name, one.cuts[cuts], one.labels) for one in coarser]


def by_key_order(baskets: int) -> list[Dimension]:
    """Equal stretches of baskets that are in the order of their keys."""

    def stretches(count: int) -> Dimension:
        firsts = -(-np.arange(count + 1) * baskets // count)
        labels = [f"part {number + 1} of {count}" for number in range(count)]
        cuts = np.arange(count, dtype=np.int32).repeat(np.diff(firsts))
        return Dimension("the key's order", cuts, labels)

    return list(map(stretches, STRETCHES))


def expectation(transactions: Integers, ones: Integers, others: Integers) -> tuple[Floats, Floats]:
    """In each cut, how often two unrelated things occur together, and its standard deviation."""
    total = np.maximum(transactions, 1)
    expected = ones / total * others
    return expected, np.sqrt(expected * (1 - ones / total) * (1 - others / total))


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text[:10]) if text and _DATE.match(text) else None
    except ValueError:
        return None
