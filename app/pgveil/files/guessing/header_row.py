"""Which row names the columns, if any does."""

import re
from collections import Counter
from collections.abc import Sequence

from pgveil.files.booleans import boolean
from pgveil.files.guessing.columns import ITEMS, NUMBER, columns_of, kind, letters, role
from pgveil.files.guessing.layout import even_width, is_matrix
from pgveil.files.header import TITLE_ROWS, is_unnamed, widest_row
from pgveil.files.rows import Row, filled

_COLUMNS = 500  # enough to judge a row by; a basket may be far wider
_LIST = r"(item|product|article|sku|basket)s?(list|set|name|description)?\d*"


def has_row_numbers(rows: Sequence[Row]) -> bool:
    """Whether a header stands over row numbers that have no name, as R and pandas write it."""
    if not is_unnamed(rows[0][0]) or not (names := filled(rows[0][1:])):
        return False
    is_list = all(re.fullmatch(_LIST, letters(name)) for name in names)
    return is_list or not rows[1:] or rows[1][0].strip() in ("0", "1")


def matrix_header(rows: Sequence[Row]) -> int:
    """The widest row above the first that is mostly flags."""
    for number, cells in enumerate(map(filled, rows[1:TITLE_ROWS]), 1):
        if 2 * sum(boolean(cell) is not None for cell in cells) >= max(len(cells), 1):
            return widest_row(rows[:number])
    return widest_row(rows[:TITLE_ROWS])


def find_header(rows: Sequence[Row]) -> int | None:
    """The fullest row that is unlike those below it, above the first whose cells recur."""
    body = rows[(top := matrix_header(rows)) + 1 :]
    if even_width(body) and is_matrix(columns_of(rows[top][:_COLUMNS], body)):
        return top
    counts = Counter(cell for row in set(map(tuple, rows)) for cell in set(filled(row)))
    sizes, found = [len(set(filled(row))) for row in rows[:TITLE_ROWS]], []
    for top, row in enumerate(rows[: min(TITLE_ROWS, max(len(rows) - 1, 1))]):
        body = [other for other in rows[top + 1 :] if other != row]
        is_fullest = sizes[top] > max(sizes[:top], default=0)
        if sizes[top] and (has_row_numbers([row, *body]) or _is_header(row, body, is_fullest)):
            found.append(top)
        if 2 * sum(counts[name] > 1 for name in set(filled(row))) > sizes[top] > 1:
            break
    return max(found, key=sizes.__getitem__, default=None)


def _is_header(row: Row, body: Sequence[Row], is_fullest: bool) -> bool:
    names, cells = filled(row), {cell for other in body for cell in filled(other)}
    if not set(map(kind, cells)).isdisjoint(map(kind, names)):
        return False
    if not names[1:]:  # a basket or a ticket may be on sale
        is_key = re.fullmatch("transactions?(id)?", letters(names[0]))
        return bool(cells and (is_key or role(names[0]) in ITEMS))
    if 2 * sum(role(name) in ("key", "buyer", *ITEMS) for name in names) > len(names):
        return bool(cells) or names == list(map(kind, names))
    if is_fullest and len(body) > 1 and _follows(*names[-2:]) and len(row) >= max(map(len, body)):
        return True
    columns = [column for column in columns_of(row[:_COLUMNS], body) if column.is_full]
    typed = any(c.share(NUMBER) > 0.8 or (c.is_code and kind(c.name) == c.name) for c in columns)
    sizes = [len(column.values) for column in columns] or [0]
    apart = sum(sizes) == len(cells) and max(sizes) <= len(body) / 2 and is_fullest
    return (typed and len(body) > 1) or (apart and (min(sizes) >= 4 or len(body) >= 20))


def _follows(left: str, right: str) -> bool:
    """As Item 3 does Item 2."""
    return re.sub(r"\d{1,9}", lambda number: str(int(number[0]) + 1), left) == right != left


def title_lines(rows: Sequence[Row], numbers: Sequence[int]) -> int:
    """The lines of a title above baskets: comments, or lone phrases above the only blank line."""
    top = next((i for i, row in enumerate(rows) if not row[0].startswith("# ")), 0)
    gaps = [i for i in range(1, len(rows)) if numbers[i] > numbers[i - 1] + 1]
    if len(rows) >= 8 and len(gaps) == 1 and gaps[0] <= 4:
        items = {cell for row in rows[gaps[0] :] for cell in filled(row)}
        if all(" " in r[0] and r[0] not in items and not filled(r[1:]) for r in rows[: gaps[0]]):
            top = gaps[0]
    return numbers[top - 1] if top else 0
