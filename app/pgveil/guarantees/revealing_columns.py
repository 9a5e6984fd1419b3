"""Columns from which a reader could tell that a transaction has lost a line. No database."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

NUMBER = r"^[-+]?([0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})$"

Values = list[list[float]]
"""A column's values, transaction by transaction."""

_MOST = 0.9
_LINE_NAME = re.compile(r"(line|row|item).?(no|nr|num|id|idx)|seq|pos|serial|^id$|^line$", re.I)
_TOTAL_NAME = re.compile(r"total|sum|count$|amount|lines|items|size|weight|running", re.I)


def find_revealing_columns(
    names: Sequence[str], lines: Sequence[tuple[Any, ...]]
) -> Iterator[tuple[str, str]]:
    """Columns and reasons. Each line is its transaction's number, then its values as text."""
    grouped = defaultdict(list)
    for transaction, *values in lines:
        grouped[transaction].append(values)
    orders = [order for order in grouped.values() if len(order) > 1]
    columns = {name: _numbers(orders, place) for place, name in enumerate(names)}
    numeric = {name: values for name, values in columns.items() if values}
    for name, values in numeric.items():
        others = {other: theirs for other, theirs in numeric.items() if other != name}
        if reason := _numbers_lines(name, values) or _adds_up(name, values, others):
            yield name, reason


def _numbers(orders: list[list[list[str | None]]], place: int) -> Values:
    """Empty unless the column is numeric. An id such as L0042 counts by its digits."""
    texts = [[line[place] or "0" for line in order] for order in orders]
    if all(re.match(NUMBER, text) for order in texts for text in order):
        return [list(map(float, order)) for order in texts]
    endings = [[re.search(r"\d{1,15}$", text) for text in order] for order in texts]
    if all(map(all, endings)):
        return [[float(ending[0]) for ending in order if ending] for order in endings]
    return []


def _mostly(test: Callable[..., bool], *columns: Values) -> bool:
    return statistics.fmean(map(test, *columns, strict=True)) >= _MOST


def _numbers_lines(name: str, values: Values) -> str | None:
    every = sorted(value for order in values for value in order)
    if not all(value.is_integer() for value in every):
        return None
    step = statistics.mode(b - a for order in values for a, b in pairwise(sorted(order)))
    counts = step > 0 and _mostly(lambda order: _steps(order) == {step}, values)
    serial = len(every) >= 20 and 0 not in _steps(every)
    named = _LINE_NAME.search(name) and _mostly(lambda order: 0 not in _steps(order), values)
    if counts or serial or named:
        return "it numbers the lines, so a gap marks each changed transaction"
    return None


def _steps(numbers: list[float]) -> set[float]:
    return {after - before for before, after in pairwise(sorted(numbers))}


def _adds_up(name: str, values: Values, others: dict[str, Values]) -> str | None:
    parts = {f'the sum of "{other}"': theirs for other, theirs in others.items()}
    for (a, first), (b, second) in combinations(others.items(), 2):
        products = [
            list(map(float.__mul__, *pair, strict=True)) for pair in zip(first, second, strict=True)
        ]
        parts[f'the sum of "{a}" x "{b}"'] = products
    parts["the number of lines"] = [[1.0] * len(order) for order in values]
    for what, theirs in parts.items():
        if _mostly(_reaches_sum, values, theirs):
            return f"it gives {what} in the whole transaction, and the lines left fall short of it"
    if _mostly(lambda order: len(set(order)) == 1, values) and (
        _TOTAL_NAME.search(name) or _grows_with_size(values)
    ):
        return "it looks like a total, and the total less the lines left is the deleted item's part"
    return None


def _reaches_sum(totals: list[float], parts: list[float]) -> bool:
    return sum(parts) != 0 and math.isclose(max(totals), sum(parts), abs_tol=0.011)


def _grows_with_size(values: Values) -> bool:
    totals, sizes = [order[0] for order in values], list(map(len, values))
    if len(set(totals)) < 2 or len(set(sizes)) < 2:
        return False
    # Well beyond what unrelated columns show by chance in a sample of this size.
    return statistics.correlation(totals, sizes) > max(0.3, 4 / math.sqrt(len(values)))
