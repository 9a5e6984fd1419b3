"""Reasons to doubt that a file holds baskets. Read wrongly, it would hide nothing."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from enum import Enum
from itertools import chain, takewhile
from pathlib import Path

from pgveil.files.faults import fault
from pgveil.files.guessing import layout_signs
from pgveil.files.guessing.separators import MARKS
from pgveil.files.header import Header
from pgveil.files.rows import Chunk, Row, filled

_JOINT = re.compile(rf"[{MARKS}\n]|(?<=\d) +(?=\d)")
_JOINT_OR_SPACE = re.compile(rf"[{MARKS}\n ]")
_SAMPLE_ROWS = 500
_SAMPLE_CELLS = 20_000
_INSIST = 'If it does hold one basket a row, set source.layout = "baskets".'


class Misread(Enum):
    MATRIX = 'this looks like a one-hot matrix, not baskets. Set source.layout = "onehot".'
    TABLE = (
        "this looks like order lines under a header, not baskets. "
        "Name their columns in source.transaction and source.item."
    )
    BARE_TABLE = (
        "this looks like order lines without a header, not baskets. List the columns in "
        "source.header, and name two of them in source.transaction and source.item."
    )
    HEADER = (
        "this looks like a header, not a basket. Name the id column in source.transaction, "
        "or if there is none, pass over the header with source.skip."
    )
    TITLE = "this looks like a title, not a basket. Set source.skip to this line's number."
    IDS = (
        "each row seems to start with an id, not an item. "
        'Set both source.header and source.transaction to "transaction_id".'
    )
    BRACKETS = (
        "each basket seems to stand between brackets, which would become part of its items. "
        "Remove them, or put each basket in quotes."
    )


def sample(rows: Sequence[Row]) -> Sequence[Row]:
    widest = max([1, *map(len, rows[:_SAMPLE_ROWS])])
    return rows[: min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // widest, 4))]


def check_baskets(head: Chunk, header: Header, keys: list[int], ignore: Sequence[str]) -> None:
    rows = [["" if cell.strip() in ignore else cell for cell in row] for row in sample(head.rows)]
    if header.names:
        found = misread_under_header(rows[header.height :], header, keys)
    else:
        found = misread_without_header(rows, head.numbers)
    if found:
        misread, row = found
        raise head.fault(row, f"{misread.value} {_INSIST}")


def check_single_items(chunk: Chunk) -> None:
    """One-item baskets hold no pair, so their cells are more likely baskets with spaces."""
    rows = [filled(row) for row in sample(chunk.rows)]
    if all(len(cells) < 2 for cells in rows) and 2 * sum(" " in "".join(c) for c in rows) > len(
        rows
    ):
        raise fault(
            chunk.path,
            "every row has just one item, with spaces in it. If spaces separate the items, set "
            'source.item_separator = " ". If not, set it to "".',
        )


def check_lone_cells(path: Path, cells: Sequence[str], items: Container[str], spaces: bool) -> None:
    """A basket with another separator would be released as one item, its pattern intact."""
    joint = _JOINT_OR_SPACE if spaces else _JOINT
    split = {cell: set(filled(joint.split(cell))) for cell in filter(joint.search, cells)}
    counts = Counter(chain.from_iterable(split.values()))
    mostly = 2 * len(split) > len(cells)
    for cell, pieces in split.items():
        if sum(piece in items or (mostly and counts[piece] > 1) for piece in pieces) > 1:
            raise fault(
                path,
                "a row's only cell joins items that other rows hold too. Write every basket with "
                "the same separator and quotes, or if it is one item, "
                'set source.layout = "baskets".',
                detail=f"The cell reads {cell[:80]!r}.",
            )


def misread_under_header(
    rows: Sequence[Row], header: Header, keys: Sequence[int]
) -> tuple[Misread, int] | None:
    """The misread and its row, for rows whose header and id columns are known."""
    top = max(header.height - 1, 0)
    if not rows:
        return None
    if layout_signs.table_top(rows) is not None and layout_signs.is_matrix([header.names, *rows]):
        return Misread.MATRIX, top
    names = [name for i, name in enumerate(header.names) if i not in keys and name]
    if len(names) > 1 and not all(map(layout_signs.is_item_column, names)):
        return Misread.TABLE, top
    ids = {tuple(cell for key in keys for cell in row[key : key + 1]) for row in rows}
    single = all(len(filled(row)) <= len(keys) + 1 for row in rows)
    return (Misread.TABLE, top) if keys and single and len(ids) < len(rows) else None


def misread_without_header(
    rows: Sequence[Row], numbers: Sequence[int]
) -> tuple[Misread, int] | None:
    """The misread and its row, for a file in which every row should be a basket."""
    top = layout_signs.table_top(rows)
    if top is not None and (misread := _table_misread(rows[top:])):
        return misread, top
    for number, row in enumerate(rows[:5]):
        if layout_signs.has_column_names(row, rows[number + 1 :]):
            return Misread.HEADER, number
        if len(filled(row)) > 1:
            break
    if layout_signs.has_id_column(rows):
        return Misread.IDS, 0
    if len(rows) > 8 and layout_signs.has_id_column(rows[1:]):
        return Misread.HEADER, 0
    if (title := _title_end(rows, numbers)) is not None:
        return Misread.TITLE, title
    return (Misread.BRACKETS, 0) if _are_bracketed(rows) else None


def _table_misread(rows: Sequence[Row]) -> Misread | None:
    if len(rows) > 1 and layout_signs.is_matrix(rows):
        return Misread.MATRIX
    if layout_signs.has_header(rows):
        listed = all(map(layout_signs.is_item_column, rows[0][1:])) and (
            len(rows[0]) > 2 or layout_signs.is_item_column(rows[0][0])
        )
        return Misread.HEADER if listed else Misread.TABLE
    if layout_signs.has_repeated_ids(rows) or layout_signs.has_list_column(rows):
        return Misread.BARE_TABLE
    return None


def _title_end(rows: Sequence[Row], numbers: Sequence[int]) -> int | None:
    """The last row of a title: comments, or lone phrases above the sample's only blank line."""
    comments = sum(1 for _ in takewhile(lambda row: row[0].startswith("# "), rows))
    if 0 < comments < len(rows):
        return comments - 1
    gaps = [i for i in range(1, len(rows)) if numbers[i] > numbers[i - 1] + 1]
    if len(rows) < 8 or len(gaps) != 1 or gaps[0] > 4:
        return None
    title = [filled(row) for row in rows[: gaps[0]]]
    items = {cell for row in rows[gaps[0] :] for cell in filled(row)}
    lone = all(len(cells) == 1 and " " in cells[0] and cells[0] not in items for cells in title)
    return gaps[0] - 1 if lone else None


def _are_bracketed(rows: Sequence[Row]) -> bool:
    baskets = [cells for cells in map(filled, rows) if len(cells) > 1]
    return bool(baskets) and all(
        cells[0][0] + cells[-1][-1] in ("[]", "{}", "()") and cells[0][-1] not in "]})"
        for cells in baskets
    )
