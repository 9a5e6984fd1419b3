"""A sheet of a workbook as rows of cells."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from pgveil.files.faults import fault, missing_extra, open_file
from pgveil.files.rows import Chunk, cell_text

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_CELLS = 20_000  # in a chunk


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise missing_extra(path, "xlsx") from None
    with open_file(path) as file:
        try:
            yield CalamineWorkbook.from_filelike(file)
        except CalamineError as error:
            raise fault(path, f"this is not a workbook ({error}). Save it again.") from None


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods")


def sheet_names(path: Path) -> list[str]:
    """Empty for a file of another format."""
    if not is_workbook(path):
        return []
    with _opened(path) as book:
        return book.sheet_names


def read_chunks(path: Path, name: str | None, skip: int = 0) -> Generator[Chunk]:
    """The rows of the named sheet, or else of the first."""
    with _opened(path) as book:
        if name is not None and name not in book.sheet_names:
            names = ", ".join(book.sheet_names)
            raise fault(path, f'there is no sheet "{name}". Set source.sheet to one of: {names}.')
        sheet = book.get_sheet_by_name(name or book.sheet_names[0], load_merged_cells=False)
    if sheet.end is None:
        return
    height = sheet.end[0] + 1
    done = min(skip, height)
    values = islice(sheet.iter_rows(), done, None)
    while rows := _text(list(islice(values, _CELLS // sheet.width + 1))):
        numbers = range(done + 1, done + len(rows) + 1)
        done += len(rows)
        yield Chunk(path, rows, numbers, done / height).without_blanks()


def _text(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in rows]
