"""Rules under a header, as mlxtend, arules and `pgveil mine` write them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pgveil.files.marks import MARK
from pgveil.files.rows import Chunk, Row, filled
from pgveil.files.rules.sides import ARROW, COMMENT, Entry, Sides, bracketed_sides, plain_sides

_COLUMNS = (
    ("antecedents", "consequents"),
    ("antecedent", "consequent"),
    ("antecedants", "consequents"),  # as early versions of mlxtend spell it
    ("lhs", "rhs"),
    ("if", "then"),
    ("rules",),
    ("rule",),
    ("itemsets",),
    ("itemset",),
    ("items",),
)
_MEASURES = frozenset(["support", "confidence", "lift", "count"])
_SIDE = re.compile(r"\{[^{}]*\}")


def _positions(row: Row) -> list[int]:
    """The columns that hold the items, if this row is a header."""
    names = [cell.strip().casefold() for cell in row]
    for wanted in _COLUMNS:
        if all(name in names for name in wanted):
            return [names.index(name) for name in wanted]
    return []


def is_table(rows: Sequence[Row]) -> bool:
    """Whether a row with the name of a column is a header, and no pattern with such an item."""
    rows = [row for row in rows if filled(row)]
    top, header = next(((i, row) for i, row in enumerate(rows) if _positions(row)), (0, ()))
    if not header:
        return False
    columns = len(_positions(header))
    if columns > 1 or not _MEASURES.isdisjoint(map(str.casefold, filled(header))):
        return True
    bracketed = any(mark in cell for row in rows[1:2] for cell in row for mark in "[{")
    return top == 0 and (len(filled(header)) == 1 or bracketed)


def table_entries(chunks: Iterable[Chunk], separator: str) -> Iterator[Entry]:
    header: Row = ()
    for chunk in chunks:
        for number, row in enumerate(chunk.rows):
            if not header and _positions(row):
                header = row
            elif not header and not _is_title(row, separator):
                raise chunk.fault(number, "this may be a pattern above the header. Remove it.")
            elif header and row != header and filled(row):
                sides = _row_sides(row, header, separator)
                if sides is None:
                    raise chunk.fault(
                        number,
                        "this row does not fit the header. Write each itemset as one cell, "
                        "in quotes, and remove notes and totals.",
                    )
                by = (
                    bracketed_sides([row[header.index("by")]])
                    if "by" in header[: len(row)]
                    else None
                )
                line = chunk.numbers[number]
                yield (line, sides, by[0][0]) if by and by[0] else (line, sides)


def _is_title(row: Row, separator: str) -> bool:
    text = separator.join(filled(row))
    return bool(COMMENT.match(text)) or not (MARK.search(text) or ARROW.search(text) or "{" in text)


def _row_sides(row: Row, header: Row, separator: str) -> Sides | None:
    shift = len(row) - len(header)  # R's write.table gives row names no header cell
    cells = [row[position + shift] for position in _positions(header)] if shift in (0, 1) else []
    if cells and (found := bracketed_sides(cells)) is not None:
        return found
    text = separator.join(row)
    if "frozenset(" in text:
        return None
    if sides := _SIDE.findall(text):  # arules, told not to quote
        return bracketed_sides(sides) if text.count("{") == len(sides) else None
    if len(header) == 1:
        return plain_sides(text, separator)
    if shift or not all(map(str.strip, cells)):
        return None
    return [side for cell in cells for side in plain_sides(cell, ",")]
