"""Which columns are the key and the item. A name only breaks the data's ties."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from pgveil.files.guessing.columns import ITEMS, Column, groups, is_grouped, named, runs

Key = list[Column]


def row_keys(fields: Sequence[Column]) -> list[Key]:
    """For a basket a row. Rows that share an id may be one basket or several."""
    full = [column for column in fields if column.is_full and not column.is_measure]
    ids = [c for c in full if c.number < 3 and (c.is_unique or (c.is_code and not c.is_count))]
    ids = named(full, "key") or ids
    if ids and ids[0].is_unique:
        return [ids[:1]]
    return [[], ids[:1]] if ids and not named(ids, "buyer") else [[]]


def line_keys(columns: Sequence[Column]) -> list[Key]:
    """Each key that the data leaves open. A key is filled in, and has several lines."""
    found: list[Key] = []
    for base in _likeliest(columns):
        key = _completed(base, columns)
        for one in [key] if base.role == "buyer" or _restarts(*key) else [[base], key]:
            if not any(groups(*one, *other) == groups(*one) == groups(*other) for other in found):
                found.append(one)
    return found


def _restarts(base: Column, *added: Column) -> bool:
    """Whether numbers start again each day or in each outlet. Splitting an order that is only
    shipped in parts would let its pattern through, so anything less is a question."""
    key = [base, *added]
    uses = Counter(row[0] for row in set(zip(*(c.cells for c in key), strict=True)))
    more = uses.total() - len(uses)
    is_common = 2 * more > len(uses) and 2 * max(uses.values()) > groups(*added)
    are_apart = 2 * (runs(*key) - runs(base)) < more
    return is_common and are_apart and any(c.is_date or c.role == "outlet" for c in added)


def _likeliest(columns: Sequence[Column]) -> list[Column]:
    others = [c for c in columns if c.role not in (*ITEMS, "quantity") and not c.is_measure]
    full = [c for c in others if c.is_full] or [c for c in others if c.filled > 0.5]
    repeated = [column for column in full if not column.is_unique and len(column.values) > 1]
    if ids := named(repeated, "key"):
        ids = [column for column in ids if _is_fine(_completed(column, columns))] or ids
        return list(filter(is_grouped, ids)) or ids
    keys = [_completed(c, columns) for c in repeated if c.is_code or c.role == "buyer"]
    keys = [key for key in keys if _are_purchases(key, columns)]
    keys.sort(key=lambda key: (-groups(*key), -len(key[0].values)))
    if best := [k for k in keys if not k[1:]] or [k for k in keys if named(k, "buyer")] or keys:
        return best[0][:1]
    # Lines may be shuffled, keyed by a name or a time, or all alone in their transactions.
    codes = [c for c in full if c.is_code] + [c for c in columns if c.is_date and is_grouped(c)]
    return (named(full, "key") + sorted(codes or full, key=groups, reverse=True))[:3]


def is_sure(key: Key, item: Column, columns: Sequence[Column]) -> bool:
    """Unless its name vouches for a key, products must recur among its groups and not in them."""
    recurs = not item.is_unique and groups(*key, item) > 0.9 * len(item.cells)
    is_id = key[0].is_code or key[0].role == "buyer"
    return key[0].role == "key" or (is_id and recurs and _are_purchases(key, columns))


def _are_purchases(key: Key, columns: Sequence[Column]) -> bool:
    """The lines of a purchase stand together, or have one buyer and day. They have one time."""
    is_visit = named(key, "buyer") and any(column.is_date for column in key)
    lines, count = len(key[0].cells), groups(*key)
    later = [groups(*key, c) - count for c in columns if c.is_full and c.is_time]
    at_once = 10 * min(later) < lines - count if later else count < 0.8 * lines
    return bool(is_visit or is_grouped(*key)) and at_once and _is_fine(key)


def _is_fine(key: Key) -> bool:
    """A day or an outlet has far more lines than a transaction."""
    return len(key[0].cells) < 50 * groups(*key)


def _completed(base: Column, columns: Sequence[Column]) -> Key:
    """A receipt number may start again each day and in each outlet."""
    key, others = [base], [column for column in columns if column is not base and column.is_full]
    dates = [column for column in others if column.is_date and not base.is_date]
    days = (Column("", 0, [cell.partition(" ")[0][:10] for cell in c.cells]) for c in dates)
    if dates and all(_spans(key, day) for day in days):
        key.append(min(dates, key=groups))
    for other in named(others, "outlet") or sorted(others, key=lambda column: len(column.values)):
        if _spans(key, other) if other.role == "outlet" else _is_outlet(other, key, others):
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
    others = [column for column in columns if column not in key and column.filled]
    full = [column for column in others if column.is_full]
    varied = [column for column in others if groups(*key, column) > groups(*key)]
    varied = [column for column in varied if column.is_full] or varied or full
    repeated = [column for column in varied if not column.is_unique]
    found = named(repeated, *ITEMS) or named(varied, *ITEMS) or named(full, *ITEMS)
    if not found:
        codes = [c for c in varied if not c.is_measure and c.role != "quantity"]
        ids = [c for c in codes if c.is_count or (c.is_unique and c.is_serial)]
        codes = [column for column in codes if column not in ids] or codes
        words = [column for column in codes if column.is_text]
        found = [c for c in codes if not words or c in words or any(_tells(c, w) for w in words)]
    items: list[Column] = []
    for column in sorted(found, key=lambda column: -len(column.values)):
        if not any(_tells(item, column) for item in items):
            items.append(column)
    return items


def _tells(one: Column, other: Column) -> bool:
    """Whether one column all but determines the other, as a product's code does its category."""
    return groups(one, other) <= 1.1 * groups(one)
