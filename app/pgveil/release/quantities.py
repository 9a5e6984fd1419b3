"""Which released columns are worth adding up, judged by their names and a sample. No database."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pgveil.guarantees.revealing_columns import NUMBER
from pgveil.shape import Column

_ENOUGH = 20  # groups of several lines; fewer can agree by accident
_MOST = 0.9

# Each matches one word of a column's name.
_CODE = re.compile(
    r"\w*((?<!pa)id|code)|no|nr|num|number|key|sku|ean|upc|gtin|zip|flag|type|status"
)
_RATIO = re.compile(r"rate|ratio|percent|percentage|pct|avg|average|score|rating|rank|stock")
_PLACE = re.compile(
    r"store|shop|branch|till|aisle|customer|line|seq|position|size|age"
    r"|date|time|timestamp|year|month|week|weekday|day|hour"
)
_UNITS = re.compile(r"quantity|quantities|qty|units|pieces|pcs|count|menge|anzahl|cantidad")
_PRICE = re.compile(r"\w*price|cost|preis|prix|precio")
_AMOUNT = re.compile(r"amount|amt|\w*total|revenue|sales|turnover|value|paid|net|gross|extended")
_NOT_SALES = re.compile(r"cost|discount|tax|vat|margin|profit|fee|shipping|weight")

Kind = Literal["units", "money", "other"]


@dataclass(frozen=True)
class Quantity:
    """The product of some columns: one, or the units and a unit price."""

    kind: Kind
    columns: tuple[Column, ...]

    @property
    def name(self) -> str:
        return " x ".join(column.name for column in self.columns)


@dataclass(frozen=True)
class _Sampled:
    column: Column
    transactions: Sequence[Hashable]
    items: Sequence[Hashable]
    texts: Sequence[str | None]

    @property
    def words(self) -> list[str]:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.column.name)
        return re.findall(r"[^\W\d_]+", spaced.lower())

    @cached_property
    def numbers(self) -> list[float | None]:
        return [_number(text, self.column) for text in self.texts]

    def says(self, words: re.Pattern[str]) -> bool:
        return any(map(words.fullmatch, self.words))


def find_quantities(columns: Sequence[Column], lines: Sequence[tuple[Any, ...]]) -> list[Quantity]:
    """Each line is its transaction, its item, and then its values as text."""
    if not lines:
        return []
    transactions, items, *values = zip(*lines, strict=True)
    sampled = (_Sampled(c, transactions, items, v) for c, v in zip(columns, values, strict=True))
    candidates = [one for one in sampled if _is_numeric(one) and not _is_label(one)]
    units = next(filter(_counts_units, candidates), None)
    return [quantity for one in candidates for quantity in _quantity(one, units)]


def _quantity(one: _Sampled, units: _Sampled | None) -> Iterator[Quantity]:
    if _counts_units(one):
        yield Quantity("units", (one.column,))
    elif one.says(_PRICE) or one.says(_AMOUNT) or one.column.base_type == "money":
        kind: Kind = "other" if one.says(_NOT_SALES) else "money"
        if not _is_per_unit(one, units):
            yield Quantity(kind, (one.column,))
        elif units:
            yield Quantity(kind, (units.column, one.column))
    elif not one.says(_PLACE) and _looks_measured(one):
        yield Quantity("other", (one.column,))


def _number(text: str | None, column: Column) -> float | None:
    if text and column.base_type == "money":
        text = re.sub(r"[^-\d]", "", text)  # in cents, however the locale writes them
    return float(text) if text and re.match(NUMBER, text) else None


def _is_numeric(one: _Sampled) -> bool:
    return 2 * sum(number is not None for number in one.numbers) > sum(map(bool, one.texts))


def _is_label(one: _Sampled) -> bool:
    """An id, a ratio, or something that is said of the whole transaction, such as its total."""
    if any(map(_CODE.fullmatch, one.words[-1:])) or one.says(_RATIO):
        return True
    groups = _groups(one.transactions, one.numbers)
    varies = len(set(one.texts)) > 1  # a shop may sell everything one at a time
    return varies and len(groups) >= _ENOUGH and _share_constant(groups) == 1


def _counts_units(one: _Sampled) -> bool:
    return one.says(_UNITS) and not one.says(_PRICE)


def _is_per_unit(one: _Sampled, units: _Sampled | None) -> bool:
    """A unit price stays the same for an item however many are bought. A line's amount does not."""
    if units:
        pairs = zip(one.numbers, units.numbers, strict=True)
        each = [round(a / b, 2) if a is not None and b else None for a, b in pairs]
        as_it_is, divided = (_distinct(one.items, values) for values in (one.numbers, each))
        if abs(as_it_is - divided) > max(as_it_is, divided) / 4:
            return as_it_is < divided
    return "unit" in one.words or not one.says(_AMOUNT)


def _looks_measured(one: _Sampled) -> bool:
    """For a name that says nothing: it describes neither the transaction nor the item."""
    if any(re.match(r"0\d", text or "") for text in one.texts):
        return False
    orders, products = _groups(one.transactions, one.numbers), _groups(one.items, one.numbers)
    is_whole = all(number.is_integer() for order in orders for number in order)
    numbers_lines = is_whole and all(len(set(order)) == len(order) for order in orders)
    describes = _share_constant(orders) == 1 or _share_constant(products) >= _MOST
    return not numbers_lines and not describes


def _groups(keys: Iterable[Hashable], numbers: Iterable[float | None]) -> list[list[float]]:
    """The numbers of each key that has several."""
    groups = defaultdict(list)
    for key, number in zip(keys, numbers, strict=True):
        if number is not None:
            groups[key].append(number)
    return [group for group in groups.values() if len(group) > 1]


def _share_constant(groups: list[list[float]]) -> float:
    return sum(len(set(group)) == 1 for group in groups) / len(groups) if groups else 0


def _distinct(keys: Iterable[Hashable], numbers: Iterable[float | None]) -> int:
    return sum(len(set(group)) for group in _groups(keys, numbers))
