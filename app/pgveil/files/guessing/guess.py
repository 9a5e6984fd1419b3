"""The likely [source] table for a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pgveil.files.booleans import boolean
from pgveil.files.formats.grid import Grid, open_grid
from pgveil.files.guessing import layout_signs, misreads
from pgveil.files.guessing.column_roles import guess_columns
from pgveil.files.guessing.misreads import Misread
from pgveil.files.header import UNNAMED_KEY, Header, is_unnamed
from pgveil.files.rows import Row, filled
from pgveil.job.source import Source

__all__ = ["guess_columns", "guess_file"]

Guess = tuple[dict[str, Any], Sequence[str]]  # keys of the source, and the other columns


def guess_file(path: Path, encoding: str = "utf-8") -> tuple[Source, tuple[str, ...]]:
    """The source, and the columns of order lines that it does not name.

    `layout` is set only where it must be, since setting it turns off the checks for a misread.
    """
    # A header shows under the separator that gives even rows, which baskets need not have.
    with open_grid(Source(file=path, encoding=encoding, layout="onehot")) as grid:
        guess = _guess(grid)
    if guess is None:
        with open_grid(Source(file=path, encoding=encoding)) as grid:
            guess = _guess(grid)
    keys, others = guess or ({}, ())
    # Where the job names the space as separator, a stray comma is taken for part of an item.
    separator = None if grid.separator == " " else grid.separator
    return Source(file=path, encoding=encoding, separator=separator, **keys), tuple(others)


def _guess(grid: Grid) -> Guess | None:
    """None for baskets that need no keys."""
    head = grid.head
    rows = misreads.sample(head.rows)
    if grid.spmf_names is not None:
        return None
    if (indexed := layout_signs.is_indexed(rows)) or grid.has_schema:
        found = misreads.misread_under_header(rows[1:], Header.at(head, 0), [0] if indexed else [])
    else:
        found = misreads.misread_without_header(rows, head.numbers)
    match found:
        case Misread.MATRIX, top:
            return _matrix(rows[top:])
        case Misread.TABLE, top:
            return _table(Header.at(head, top).names, rows[top + 1 :])
        case Misread.BARE_TABLE, top:
            names = [f"column{number}" for number, _ in enumerate(rows[top], 1)]
            keys, others = _table(names, rows[top:])
            return {**keys, "header": names, "skip": head.numbers[top] - 1}, others
        case Misread.HEADER, top if layout_signs.is_indexed(rows[top:]):
            return {"transaction": UNNAMED_KEY}, ()
        case Misread.HEADER, top if not layout_signs.is_item_column(rows[top][0]) and rows[top][1:]:
            return {"transaction": rows[top][0].strip()}, ()
        case Misread.HEADER | Misread.TITLE, top:
            return {"skip": head.numbers[top]}, ()
        case Misread.IDS, _:
            return {"header": UNNAMED_KEY, "transaction": UNNAMED_KEY}, ()
    return None


def _matrix(rows: Sequence[Row]) -> Guess:
    """Of the columns that are not flags, the first is the id and the others are no items."""
    names = [name.strip() for name in rows[0]]
    odd = [
        name
        for i, name in enumerate(names)
        if not is_unnamed(name)
        and any(
            cell.strip() and boolean(cell) is None for row in rows[1:] for cell in row[i : i + 1]
        )
        and not any(boolean(cell) is False for row in rows[2:] for cell in row[i : i + 1])
    ]
    return {"layout": "onehot", "transaction": odd[:1], "ignore": odd[1:]}, ()


def _table(names: Sequence[str], rows: Sequence[Row]) -> Guess:
    keys, item = guess_columns(names, rows)
    if keys == (names[0],) and 4 * sum(bool(filled(row[len(names) :])) for row in rows) > len(rows):
        return {"transaction": keys}, ()  # the items of a basket run on past the header
    even = [row for row in rows if len(row) >= len(names)]
    if layout_signs.holds_baskets(even, [names.index(key) for key in keys], names.index(item)):
        return {"transaction": keys, "item": item, "layout": "baskets"}, ()
    others = [name for name in names if not is_unnamed(name) and name not in (*keys, item)]
    return {"transaction": keys, "item": item}, others
