"""What the first rows of a file look like.

Dense baskets are as regular as any table, so regularity alone proves nothing. Each test asks for
something that baskets do not have: column names, ids, or an item repeated along a row.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pgveil.files.booleans import boolean
from pgveil.files.guessing.separators import MARK
from pgveil.files.header import TITLE_ROWS, is_unnamed, widest_row
from pgveil.files.rows import Row, filled

_THING = (
    "transaction|trans|txn|order|invoice|basket|receipt|bill|ticket|cart|session|customer|member"
    "|user|item|product|article|stock|sale"
)
_ID_NAME = re.compile(rf"({_THING})(id|no|nr|num|number|code|key|name)|transactions?|tid|sku")
_ITEM_NAME = re.compile(r"(item|product|article|sku|basket)s?(list|set|name|description)?\d*")
_PLACE_NAME = re.compile(r"(v|x|col|column|unnamed)?\d*")
_OTHER_NAME = re.compile(rf"({_THING})s?|id|date|time|qty|quantity|price|amount|description")
_ID = re.compile(rf"(?:(?:{_THING}|t|tx|tid|id|o|ord|inv)[ _#-]?|#)?(\d{{1,30}})", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d[\d.,:/ -]*")


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def is_item_column(name: str) -> bool:
    """Whether this is a name for a place in a basket: items, Item 2, V3, 0."""
    return bool(_ITEM_NAME.fullmatch(letters(name)) or _PLACE_NAME.fullmatch(letters(name)))


def is_indexed(rows: Sequence[Row]) -> bool:
    """Whether a header stands over row numbers that have no name, as R and pandas write it."""
    names = filled(rows[0][1:])
    if not is_unnamed(rows[0][0]) or not names:
        return False
    listed = all(_ITEM_NAME.fullmatch(letters(name)) for name in names)
    return listed or len(rows) == 1 or rows[1][0].strip() in ("0", "1")


def table_top(rows: Sequence[Row]) -> int | None:
    """Where a table starts, below any title, if nearly all rows are equally wide."""
    width, count = Counter(map(len, rows)).most_common(1)[0]
    top = next(i for i, row in enumerate(rows) if len(row) == width)
    if width < 2 or top > 10 or count < 0.9 * (len(rows) - top) - (len(rows) > 4):
        return None
    return next((i for i, row in enumerate(rows[:10]) if i >= top and len(filled(row)) > 1), None)


def matrix_header(rows: Sequence[Row]) -> int:
    """The widest row above the first that is mostly flags."""
    for number, row in enumerate(rows[1:TITLE_ROWS], 1):
        cells = filled(row)
        if 2 * sum(boolean(cell) is not None for cell in cells) >= max(len(cells), 1):
            return widest_row(rows[:number])
    return widest_row(rows[:TITLE_ROWS])


def is_matrix(rows: Sequence[Row]) -> bool:
    """Whether rows of equal width are flags or counts, apart from a header and an id column."""
    names, body = filled(rows[0][1:]), [filled(row[1:]) for row in rows[1:]]
    cells = [cell for row in body for cell in row]
    flags = [cell for cell in cells if boolean(cell) is not None]
    if not flags:
        return False
    repeats = sum(_repeats_a_flag(row) for row in rows[1:])
    if all(boolean(name) is not None for name in names):
        return len(flags) == len(cells) and len(rows[0]) > 2 and 2 * repeats >= len(rows)
    if not set(names).isdisjoint(cells):
        return False
    if len(flags) < len(cells):
        return 2 * len(flags) >= len(cells) and 2 * repeats >= len(body) > 1
    unmistakable = all(cell in "01" or len(cell) > 2 for cell in flags)
    return repeats > 0 or (
        unmistakable and all(len(name) > 1 and not name.isdigit() for name in names)
    )


def _repeats_a_flag(row: Row) -> bool:
    flags = [cell for cell in filled(row) if boolean(cell) is not None]
    return len(set(flags)) < len(flags)


def has_column_names(first: Row, below: Sequence[Row]) -> bool:
    """Whether a row has the usual names of columns, and no row below it has such items."""
    names = filled(first)
    cells = {cell for row in below for cell in filled(row)}
    if not names or not cells.isdisjoint(names):
        return False
    if cells and len(names) > 1 and names == [str(number) for number in range(len(names))]:
        return not any(map(str.isdigit, cells)) and len(names) >= max(map(len, below))
    if any(_ID_NAME.fullmatch(letters(name)) for name in names):
        return True
    if len(names) == 1 and not letters(names[0]).startswith(("item", "product")):
        return False  # a date or a basket may be on sale
    usual = [name for name in names if _is_column_name(name)]
    if names[:2] == ["V1", "V2"]:
        usual = names
    kinds = set(map(_kind, usual)) - {""}
    alike = any(_is_column_name(cell) or _kind(cell) in kinds for cell in cells)
    return bool(cells) and 2 * len(usual) > len(names) and not alike


def _is_column_name(name: str) -> bool:
    return bool(_ITEM_NAME.fullmatch(letters(name)) or _OTHER_NAME.fullmatch(letters(name)))


def has_header(rows: Sequence[Row]) -> bool:
    """Whether the first row of a table names its columns, in whatever language."""
    if has_column_names(rows[0], rows[1:]):
        return True
    names, columns = filled(rows[0]), _columns(rows[1:])
    cells = {cell for values in columns for cell in values}
    if len(rows) < 3 or any(len(n) < 2 or _NUMBER.fullmatch(n) or n in cells for n in names):
        return False
    for name, values in zip(rows[0], columns, strict=False):
        if not _kind(name) and all(_NUMBER.fullmatch(v) or _ID.fullmatch(v) for v in values):
            return True
    sizes = [len(set(values)) for values in columns]
    apart = sum(sizes) == len(cells)
    return apart and min(sizes) >= 4 and max(sizes) <= len(rows) / 2


def has_repeated_ids(rows: Sequence[Row]) -> bool:
    """Whether a table without a header has a column of ids that each take several rows."""
    columns = _columns(rows)
    if len(rows) < 3 or len(columns) > 12 or len(set(map(tuple, rows))) < 0.8 * len(rows):
        return False
    return any(_are_repeated_ids(columns, position) for position in range(min(len(columns), 2)))


def _are_repeated_ids(columns: list[list[str]], position: int) -> bool:
    values, others = columns[position], columns[:position] + columns[position + 1 :]
    ids = _ids(values)
    distinct = len(set(ids))
    if not ids or not 1 < distinct < len(values):
        return False
    cells = {cell for cells in others for cell in cells}
    if len(columns) > 3 and 2 * len(cells.intersection(values)) >= distinct:
        return False
    rising = ids == sorted(ids)
    kind = _kind(values[0])
    if any(all(cell and _kind(cell) != kind for cell in cells) for cells in others):
        return (
            (rising and len(ids) > 3)
            or distinct >= 5
            or min(ids) >= 100
            or (rising and not position)
        )
    if not rising or position:
        return False
    if cells.isdisjoint(values):
        larger = all(len(cell) < len(values[0]) for cell in cells)
        return (distinct >= 5 and len(ids) >= 12) or (larger and min(ids) >= 100)
    # Sorted baskets of numbers look much the same, but each starts with its smallest item.
    return distinct >= 10 and len(ids) >= 30 and any(map(int.__gt__, ids, _ids(others[0])))


def has_id_column(rows: Sequence[Row]) -> bool:
    """Whether each row starts with an id of its own."""
    firsts = [row[0].strip() for row in rows]
    ids = _ids(firsts)
    others = [filled(row[1:]) for row in rows]
    if len(ids) < 3 or len(set(ids)) < len(ids) or sum(map(bool, others)) < 0.8 * len(rows):
        return False
    counted = all(second == first + 1 for first, second in pairwise(ids))
    kind = _kind(firsts[0])
    if all(_kind(cell) != kind for cells in others for cell in cells):
        return counted or len(ids) >= 8 or min(ids) >= 100
    seconds = {cells[0] for cells in others if cells}
    return counted and len(ids) >= 20 and len(seconds) < 0.9 * len(ids)


def holds_baskets(rows: Sequence[Row], keys: Sequence[int], item: int) -> bool:
    """Whether each transaction has one row, with a list that shares its items with other rows."""
    if len({tuple(row[key] for key in keys) for row in rows}) < 0.9 * len(rows):
        return False
    return _are_lists([row[item].strip() for row in rows], at_least=1)


def has_list_column(rows: Sequence[Row]) -> bool:
    """Whether a table has whole baskets in one column, beside a date or a name."""
    columns = _columns(rows)
    return len(columns) > 1 and any(_are_lists(cells, at_least=2) for cells in columns)


def _are_lists(cells: Sequence[str], at_least: int) -> bool:
    lists = [{piece.strip(" '\"[]{}") for piece in MARK.split(cell)} for cell in set(cells)]
    counts = Counter(piece for pieces in lists for piece in pieces)
    shared = sum(len(pieces) > 1 and any(counts[p] > 1 for p in pieces) for pieces in lists)
    return shared >= max(at_least, len(lists) / 3)


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    even = [row for row in rows if len(row) == width]
    columns = [list(map(str.strip, values)) for values in zip(*even, strict=True)]
    return [values for values in columns if any(values)]


def _kind(cell: str) -> str:
    """The spelling of a cell apart from its numbers; empty for one that has none."""
    kind, numbers = re.subn(r"\d+", "#", cell)
    return kind if numbers else ""


def _ids(values: Sequence[str]) -> list[int]:
    """The numbers in values such as 7, T7 or order-7, if all are of that form."""
    found = [match for value in values if (match := _ID.fullmatch(value))]
    whole = len(found) == len(values) and len(set(map(_kind, values))) == 1
    return [int(match[1]) for match in found] if whole else []
