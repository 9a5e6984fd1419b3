"""The row that names the columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from pgveil.errors import InputError
from pgveil.files.faults import fault
from pgveil.files.rows import Chunk, Row, filled
from pgveil.suggest import nearest

UNNAMED_KEY = "transaction_id"
TITLE_ROWS = 50  # how far down a header may be

_IF_BASKETS = " If each row is a whole basket, remove source.item and source.layout."
_UNNAMED = re.compile(r"|Unnamed: 0")  # the second is what pandas makes of the first


@dataclass(frozen=True)
class Header:
    names: list[str]
    height: int  # rows down to and including the header; 0 where the job gives the names

    @classmethod
    def at(cls, head: Chunk, row: int) -> Header:
        names = [cell.strip() for cell in head.rows[row]]
        while names and not names[-1]:
            names.pop()
        return cls(names, row + 1)

    def positions(self, head: Chunk, names: Sequence[str]) -> list[int]:
        positions = [self._position(head, name) for name in names]
        if len(set(positions)) < len(set(names)):
            raise fault(head.path, "the job names one column in two spellings. Remove one.")
        return positions

    def _position(self, head: Chunk, name: str) -> int:
        found = _matches(self.names, name)
        if not found:
            raise _no_column(head, self.names, name)
        if len(found) > 1:
            raise fault(head.path, f'the header has {len(found)} columns "{name}". Rename one.')
        return found[0]

    def check_widths(self, chunk: Chunk, advice: str = _IF_BASKETS) -> None:
        """A cell too many or too few would put values under the wrong names."""
        width = len(self.names)
        widths = set(map(len, chunk.rows))
        if widths <= {width}:
            return
        if min(widths) >= width and not any(
            map(any, map(itemgetter(slice(width, None)), chunk.rows))
        ):
            return
        for number, row in enumerate(chunk.rows):
            if len(row) < width or filled(row[width:]):
                raise chunk.fault(
                    number,
                    f"the header names {width} columns, but this row has {len(row)}. Put quotes "
                    "round any cell that holds the separator, and remove notes and totals."
                    + advice,
                )


def is_unnamed(name: str) -> bool:
    return _UNNAMED.fullmatch(name.strip()) is not None


def find_names(rows: Sequence[Row], names: Sequence[str]) -> int | None:
    """The first row that holds all the names."""
    for number, row in enumerate(rows[:TITLE_ROWS]):
        if all(_matches(row, name) for name in names) and not _is_title(rows, number, names):
            return number
    return None


def named_header(head: Chunk, names: Sequence[str]) -> Header:
    """The header that holds `names`, else the row that comes closest, for the error to cite."""
    row = find_names(head.rows, names)
    if row is None:
        top = head.rows[:TITLE_ROWS]
        hits = [sum(bool(_matches(cells, name)) for name in names) for cells in top]
        row = hits.index(max(hits)) if any(hits) else widest_row(top)
    return Header.at(head, row)


def widest_row(rows: Sequence[Row]) -> int:
    """The first row that reaches furthest to the right, as a header does and a title does not."""
    reach = [max((i for i, cell in enumerate(row) if cell.strip()), default=0) for row in rows]
    return reach.index(max(reach))


def _is_title(rows: Sequence[Row], number: int, names: Sequence[str]) -> bool:
    """A title may be the very name of the id column, or the header of a basket file."""
    below = rows[number + 1 : number + 4]
    return len(filled(rows[number])) == 1 and any(_matches(row, names[0]) for row in below)


def _fold(name: str) -> str:
    return " ".join(name.split()).casefold()


def _matches(row: Row, name: str) -> list[int]:
    exact = [i for i, cell in enumerate(row) if cell.strip() == name]
    folded = _fold(name)
    loose = exact or [i for i, cell in enumerate(row) if _fold(cell) == folded]
    if not loose and name == UNNAMED_KEY and len(row) > 1 and is_unnamed(row[0]) and row[1]:
        return [0]
    return loose


def _no_column(head: Chunk, header: Sequence[str], name: str) -> InputError:
    advice = nearest(name, header, cutoff=0.6) or (
        "Check the name and source.separator. If the file has no header, list its columns in "
        "source.header."
    )
    detail = f"The header reads: {', '.join(header[:30])}"
    return fault(head.path, f'there is no column "{name}". {advice}', detail=detail)
