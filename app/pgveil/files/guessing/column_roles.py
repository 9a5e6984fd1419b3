"""Which columns of order lines are the transaction and the item."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pgveil.errors import InputError
from pgveil.files.guessing.layout_signs import letters
from pgveil.files.rows import Row

_SUFFIX = "(id|no|nr|num|number|code|key|ref|uuid)"
_ORDER = "(transaction|trans|txn|order|invoice|basket|receipt|bill|ticket|cart|sale|session|visit)"
_PRODUCT = "(product|article|stock|variant|material|goods)"

# In each list, the earlier name is the likelier.
_KEYS = (f"{_ORDER}s?{_SUFFIX}|tid", _ORDER, f".*{_ORDER}{_SUFFIX}")
_BUYERS = (f"(customer|member|user|client|card|household){_SUFFIX}?",)
_DATES = (".*(date|day)", ".*(time|timestamp|edat)")
_ITEMS = (
    f"sku{_SUFFIX}?|{_PRODUCT}{_SUFFIX}",
    f"item{_SUFFIX}|ean|upc|gtin|barcode",
    f"(item|{_PRODUCT})s?(name|description|desc|title|list)?",
    ".*(sku|product|item)(id|code|name)",
    "description|name|title",
)
_MEASURE = re.compile(r"-?\d+[.,]\d+|\d+[-/.]\d+[-/.]\d+.*")


def guess_columns(names: Sequence[str], sample: Sequence[Row]) -> tuple[tuple[str, ...], str]:
    """The likely key columns and item column: by their names, else by their values."""
    columns = {
        name: [row[i].strip() for row in sample if i < len(row)]
        for i, name in enumerate(names)
        if name
    }
    if len(columns) < 2:
        raise InputError("Order lines need two columns: one for the transaction, one for the item.")
    item = _by_name(list(columns), _ITEMS)
    keys = _keys({name: values for name, values in columns.items() if name != item})
    others = [name for name in columns if name not in keys]
    if not others:
        keys, others = keys[:1], list(keys[1:])
    return keys, item or max(others, key=lambda name: _item_merit(columns[name]))


def _by_name(names: Sequence[str], patterns: Sequence[str]) -> str | None:
    found = (name for p in patterns for name in names if re.fullmatch(p, letters(name)))
    return next(found, None)


def _keys(columns: dict[str, list[str]]) -> tuple[str, ...]:
    names = list(columns)
    if key := _by_name(names, _KEYS):
        return (key,)
    if buyer := _by_name(names, _BUYERS):
        date = _by_name(names, _DATES)
        return (buyer, date) if date else (buyer,)
    return (max(names, key=lambda name: _key_merit(columns[name])),)


def _key_merit(values: list[str]) -> tuple[bool, int]:
    """The lines of a transaction tend to stand together, and no coarser column has more runs."""
    distinct = len(set(values))
    runs = 1 + sum(first != second for first, second in pairwise(values))
    grouped = 1 < distinct < len(values) and runs <= 1.1 * distinct
    return grouped, distinct if grouped else 0


def _item_merit(values: list[str]) -> tuple[bool, bool, bool, int]:
    distinct = set(values)
    measure = any(map(_MEASURE.fullmatch, distinct))
    return not measure, len(distinct) > 1, not all(map(str.isdigit, distinct)), len(distinct)
