"""A sheet of a workbook as rows of cells."""

from collections.abc import Generator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from pgveil.files.faults import fault, missing_extra, open_file
from pgveil.files.header import TITLE_ROWS, find_names
from pgveil.files.rows import Chunk, cell_text
from pgveil.job.source import Source

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_CELLS = 20_000  # in a chunk


def read_chunks(path: Path, source: Source) -> Generator[Chunk, None, None]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise missing_extra(path, "xlsx") from None
    with open_file(path) as file:
        try:
            sheet = _choose_sheet(path, CalamineWorkbook.from_filelike(file), source)
        except CalamineError as error:
            raise fault(path, f"this is not a workbook ({error}). Save it again.") from None
    if sheet.end is None:
        return
    height = sheet.end[0] + 1
    done = min(source.skip, height)
    values = islice(sheet.iter_rows(), done, None)
    while rows := _text(list(islice(values, _CELLS // sheet.width + 1))):
        numbers = range(done + 1, done + len(rows) + 1)
        done += len(rows)
        yield Chunk(path, rows, numbers, done / height).without_blanks()


def _text(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in rows]


def _choose_sheet(path: Path, book: "CalamineWorkbook", source: Source) -> "CalamineSheet":
    """The named sheet, else the only one with cells, else the only one with the job's columns."""
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    choices = f"Set source.sheet to one of: {', '.join(book.sheet_names)}."
    if source.sheet is not None:
        if source.sheet not in book.sheet_names:
            raise fault(path, f'there is no sheet "{source.sheet}". {choices}')
        return load(source.sheet)
    sheets = list(map(load, book.sheet_names))
    sheets = [sheet for sheet in sheets if sheet.height] or sheets[:1]
    if len(sheets) > 1 and (names := source.named_columns):
        sheets = [
            sheet
            for sheet in sheets
            if find_names(_text(sheet.to_python(nrows=TITLE_ROWS)), names) is not None
        ]
    if len(sheets) != 1:
        raise fault(path, f"it is unclear which sheet holds the transactions. {choices}")
    return sheets[0]
