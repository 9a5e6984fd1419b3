"""Rules in a workbook: a table under a header, or a pattern or rule a row."""

from collections.abc import Iterator
from pathlib import Path

from pgveil.files.faults import fault
from pgveil.files.formats import workbook
from pgveil.files.header import TITLE_ROWS
from pgveil.files.rows import Chunk, filled
from pgveil.files.rules.lists import line_entries
from pgveil.files.rules.sides import COMMENT, Entry, bracketed_sides
from pgveil.files.rules.tables import is_table, table_entries
from pgveil.files.rules.weka import is_weka, weka_entries

_ARROWS = ("=>", "==>", "->", "→")


def workbook_entries(path: Path, attributes: bool) -> Iterator[Entry]:
    sheet = _only_sheet(path)
    if is_table(sheet.rows[:TITLE_ROWS]):
        return table_entries([sheet], ",")
    rows = dict(zip(sheet.numbers, map(filled, sheet.rows), strict=True))
    if any(cells[1:] for cells in rows.values()):
        listed = ((n, cells) for n, cells in rows.items() if cells and not COMMENT.match(cells[0]))
        return ((number, _sides(cells)) for number, cells in listed)
    lines = ["".join(rows.get(number, ())) for number in range(1, max(rows, default=0) + 1)]
    return (
        weka_entries(path, lines, attributes) if is_weka(lines) else line_entries(path, lines, {})
    )


def _sides(cells: list[str]) -> list[list[str]]:
    cells = [cell for cell in cells if cell not in _ARROWS]
    return bracketed_sides(cells) or [cells]


def _only_sheet(path: Path) -> Chunk:
    """To read one sheet of several could leave secrets out."""
    sheets = {}
    for name in workbook.sheet_names(path):
        chunks = list(workbook.read_chunks(path, name))
        if rows := [row for chunk in chunks for row in chunk.rows]:
            sheets[name] = Chunk(path, rows, [n for chunk in chunks for n in chunk.numbers], 1)
    if len(sheets) > 1:
        raise fault(path, f"{len(sheets)} sheets have cells. Keep only the one with the patterns.")
    return next(iter(sheets.values()), Chunk(path, [], [], 1))
