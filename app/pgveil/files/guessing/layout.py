"""Which columns hold items, and which are fields such as an id, a date or the basket's size.

Dense baskets are as regular as any table, so each test asks for something that baskets lack.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pgveil.files.booleans import is_held
from pgveil.files.guessing.columns import DECIMAL, ITEMS, Column, is_grouped, kind
from pgveil.files.marks import MARK
from pgveil.files.rows import Row, filled


def is_matrix(columns: Sequence[Column]) -> bool:
    """Whether most columns hold flags, or quantities that are often 0."""
    amounts = {c for c in columns if c.is_amount and (c.is_flags or (c.is_count and c.is_sparse))}
    others = [column for column in columns if column.values and column not in amounts]
    has_id = any(c.is_unique for c in others) and not any(map(is_grouped, others))
    if len(amounts) < 2 or len(amounts) < len(others) * (3 if others[1:] and not has_id else 1):
        return False
    rows = list(map(filled, zip(*(column.cells for column in amounts), strict=True)))
    has_names = all(len(c.name) > 1 and kind(c.name) != "0" for c in amounts)
    return has_names or 3 * sum(len(set(row)) < len(row) for row in rows) >= len(rows)


def matrix_fields(columns: Sequence[Column]) -> list[list[Column]]:
    """Numbers that nearly every row has, or that stand among the fields, may be codes instead."""
    items = {c for c in columns if c.is_amount and (c.is_sparse or not (c.is_measure or _is_id(c)))}
    sizes = [[*map(is_held, r)].count(True) for r in zip(*(c.cells for c in items), strict=True)]
    sure = [c for c in columns if not c.is_flags and (c not in items or _is_size(c, sizes))]
    last = max((c.number for c in sure if 2 * c.number <= len(columns)), default=0)
    dense = [c for c in items if len(sizes) >= 20 and not (c.is_flags or c.is_sparse)]
    likely = [c for c in columns if c in sure or c in dense or c.number < last]
    return [sure] if likely == sure else [likely, sure]


def are_attributes(columns: Sequence[Column]) -> bool:
    """Whether each column has a few values, some of them words, and none says what it sold."""
    few = [c for c in columns if len(c.values) <= min(20, len(c.cells) / 2) and not c.is_measure]
    few = [column for column in few if column.role not in ("key", *ITEMS)]
    varied = sum(len(column.values) > 1 for column in few)
    has_words = any(column.values and not column.is_amount for column in few)
    return 2 < len(columns) == len(few) < 2 * varied and has_words


def basket_fields(columns: list[Column], rows: Sequence[Row], named: bool) -> list[Column] | None:
    """None for a table, in which every column is a field and the item is one of them."""
    columns = [column for column in columns if column.values] or columns
    spread = [pair for pair in pairwise(columns) if _continues(*pair, named)]
    places = {column for pair in spread for column in pair}
    if not named:
        places = set(columns)
    elif 2 * len(places) >= len(columns):
        places |= {c for c in columns if c.number > spread[0][0].number and not c.is_full}
    elif _ends_with_baskets(columns, rows):
        places = {columns[-1]}
    else:
        return None
    widths, is_even = [len(filled(row)) for row in rows], even_width(rows) > 0
    if len(places) > 1 and len(rows) > 1 and 5 * widths.count(1) <= len(rows):
        full = [column for column in places if column.is_full]
        places -= {c for c in full if c.is_date or c.share(DECIMAL) > 0.9}
        places -= {c for c in full if c.number < 3 and _is_id(c, rows)}
        places -= {c for c in full if is_even and are_lists(c, 2)}
    places -= {column for column in places if _is_size(column, widths)}
    fields = [column for column in columns if column not in places]
    is_keyed = all((c.number == 1 and c.is_unique) or _is_size(c, widths) for c in fields)
    return fields if spread or named or is_keyed or not is_even else None


def _continues(left: Column, right: Column, named: bool) -> bool:
    """Whether a basket goes on from one column into the next."""
    shared = len(left.values & right.values)
    is_text = shared > 2 and right.is_text
    is_alike = 2 * shared >= len(right.values) and (is_text or right.filled < left.filled)
    return is_alike or (named and kind(left.name) == kind(right.name))


def _ends_with_baskets(columns: Sequence[Column], rows: Sequence[Row]) -> bool:
    if 10 * sum(bool(filled(row[columns[-1].number :])) for row in rows) > len(rows):
        return not columns[2:] or columns[-1].role in ITEMS
    return not columns[1:] or (not columns[2:] and columns[0].is_unique)


def _is_id(column: Column, rows: Sequence[Row] = ()) -> bool:
    """Whether it has serial numbers that are unlike the other cells of the rows."""
    if not column.is_serial or len(column.cells) < 3 or not len(column.values) > 1:
        return False
    ids = [int(re.sub(r"\D", "", cell)[:30] or 0) for cell in column.cells]
    rises, count = ids == sorted(ids) and column.number == 1, len(column.values)
    others = [filled([*row[: column.number - 1], *row[column.number :]]) for row in rows]
    rest = {cell for row in others for cell in row}
    is_apart = rest.isdisjoint(column.values)
    if is_apart and set(map(kind, rest)) != {kind(column.cells[0])}:
        return rises or count >= 8 or min(ids) >= 100
    # Sorted baskets of numbers rise too, but each starts with its smallest item.
    seconds = [int(row[0]) if row and row[0][:30].isdecimal() else 0 for row in others]
    is_apart = is_apart or any(map(int.__gt__, ids, seconds, strict=False))
    return rises and is_apart and (count >= 10 or min(ids) >= max(100, 10 * max(seconds)))


def _is_size(column: Column, widths: Sequence[int]) -> bool:
    """Whether it is the number of items in each row. `widths` also count a few other cells."""
    sizes = [int(cell) if cell.isdecimal() and len(cell) < 7 else 99 for cell in column.cells]
    extra = {width - size for size, width in zip(sizes, widths, strict=True) if size}
    return len(sizes) > 3 and len(set(sizes) - {0}) > 1 and len(extra) == 1 and 0 < min(extra) < 9


def are_lists(column: Column, at_least: int) -> bool:
    """Whether many cells are lists that share members with other cells."""
    lists = [{piece.strip(" '\"[]{}") for piece in MARK.split(cell)} for cell in column.values]
    counts = Counter(piece for pieces in lists for piece in pieces)
    shared = sum(len(pieces) > 1 and any(counts[p] > 1 for p in pieces) for pieces in lists)
    return shared >= max(at_least, len(lists) / 3) and column.share(DECIMAL) < 0.9


def even_width(rows: Sequence[Row]) -> int:
    """The width of nearly all rows, or else 0."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    return width if width > 1 and count >= 0.9 * len(rows) - (len(rows) > 4) else 0
