"""Which columns of order lines are the key and the item. A name only breaks the data's ties."""

from collections.abc import Sequence
from itertools import islice, pairwise

from pgveil.files.guessing.columns import Column, groups, is_grouped, named
from pgveil.files.guessing.spellings import BUYER, ITEMS, KEY, NUMBER, OUTLET, SERIAL, is_named

Key = list[Column]


def find_keys(columns: Sequence[Column]) -> list[Key]:
    """Each key that the data leaves open. A key is filled in, and has several lines."""
    found: list[Key] = []
    for base in _likeliest(columns):
        key = _completed(base, columns)
        restarts = not is_grouped(base) and (is_grouped(*key) or groups(*key) > 1.5 * groups(base))
        for one in [key] if restarts or named([base], BUYER) else [[base], key]:
            if not any(groups(*one, *other) == groups(*one) == groups(*other) for other in found):
                found.append(one)
    return found


def _likeliest(columns: Sequence[Column]) -> list[Column]:
    others = [
        c for c in columns if not is_named(c.name, *ITEMS) and (c.is_date or not c.is_measure)
    ]
    full = [c for c in others if c.is_full] or [c for c in others if c.filled > 0.5]
    repeated = [column for column in full if not column.is_unique]
    codes = [column for column in repeated if not column.is_date]
    if ids := named(codes, KEY):
        return list(filter(is_grouped, ids)) or ids
    keys = {column: _completed(column, columns) for column in repeated}
    ranked = sorted(repeated, key=lambda c: (-groups(*keys[c]), c.is_date, -len(c.values)))
    grouped = [c for c in ranked if is_grouped(*keys[c]) and groups(*keys[c]) < 0.9 * len(c.cells)]
    alone = [
        c for c in codes if is_grouped(c) and not keys[c][1:] and groups(c) > len(c.cells) / 50
    ]
    ids = [column for column in codes if column.share(SERIAL) > 0.9 and not column.is_count]
    finest = sorted(alone, key=groups, reverse=True)[:1]
    return finest or named(codes, BUYER) or named(full, KEY) or grouped[:1] or (ids or codes)[:3]


def _completed(base: Column, columns: Sequence[Column]) -> Key:
    """A receipt number may start again each day and in each outlet."""
    key, others = [base], [column for column in columns if column is not base and column.is_full]
    dates = [column for column in others if column.is_date and not base.is_date]
    days = (Column("", 0, [cell.partition(" ")[0][:10] for cell in c.cells]) for c in dates)
    if dates and all(_spans(key, day) for day in days):
        key.append(min(dates, key=groups))
    for other in named(others, OUTLET) or sorted(others, key=lambda column: len(column.values)):
        if _spans(key, other) if named([other], OUTLET) else _is_outlet(other, key, others):
            key.append(other)
    return key


def _spans(key: Key, other: Column) -> bool:
    return groups(*key, other) > 1.01 * groups(*key)


def _is_outlet(column: Column, key: Key, others: Sequence[Column]) -> bool:
    """An outlet is the same along a receipt's lines, and unlike a category follows from no item."""
    rows = islice(zip(column.cells, *(part.cells for part in key), strict=True), 2000)
    same = [a[0] == b[0] for a, b in pairwise(rows) if a[1:] == b[1:]]
    if column.is_measure or not all(same) or len(same) < min(len(column.cells), 2000) / 5:
        return False
    return _spans(key, column) and all(_spans([i], column) for i in find_items(key, others))


def find_items(key: Key, columns: Sequence[Column]) -> list[Column]:
    """Each item column that the data leaves open. An item varies within a transaction."""
    others = [column for column in columns if column not in key and len(column.values) > 1]
    varied = [column for column in others if groups(*key, column) > groups(*key)] or others
    varied = [column for column in varied if column.is_full] or varied
    repeated = [column for column in varied if not column.is_unique]
    if not (found := named(repeated, *ITEMS) or named(varied, *ITEMS)):
        codes = [column for column in varied if not column.is_measure]
        codes = [
            c for c in codes if not c.is_count and (c in repeated or not c.share(SERIAL))
        ] or codes
        words = [column for column in codes if column.share(NUMBER) < 0.5]
        found = [c for c in codes if not words or c in words or any(_tells(c, w) for w in words)]
    items: list[Column] = []
    for column in sorted(found, key=lambda column: -len(column.values)):
        if not any(_tells(item, column) for item in items):
            items.append(column)
    return items


def _tells(one: Column, other: Column) -> bool:
    """Whether one column all but determines the other, as a product's code does its category."""
    return groups(one, other) <= 1.1 * groups(one)
