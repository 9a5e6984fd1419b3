"""The product list as a file, read whole. Of the keys that read a source, it has only encoding."""

from itertools import chain
from pathlib import Path

from pgveil.files.faults import fault
from pgveil.files.formats import delimited, parquet, workbook
from pgveil.files.formats.grid import without_hint
from pgveil.files.formats.text import read_blocks
from pgveil.files.guessing.separators import table_separator
from pgveil.files.header import Header
from pgveil.files.rows import Chunk


def read_table(path: Path, encoding: str) -> tuple[list[str], list[list[str]]]:
    """The names in the first row, and the rows below it as trimmed text, one cell for each name."""
    chunks = [chunk for chunk in _chunks(path, encoding) if chunk.rows]
    if not chunks:
        raise fault(path, "the file is empty. Check that it was written in full.")
    header, rows = Header.at(chunks[0], 0), []
    for chunk in (chunks[0].below(1), *chunks[1:]):
        header.check_widths(chunk, advice="")
        chunk.refuse_nul(chain.from_iterable(chunk.rows))
        rows += [[cell.strip() for cell in row[: len(header.names)]] for row in chunk.rows]
    return header.names, rows


def _chunks(path: Path, encoding: str) -> list[Chunk]:
    if parquet.is_parquet(path):
        return list(parquet.read_chunks(path, ()))
    if workbook.is_workbook(path):
        sheets = [list(workbook.read_chunks(path, name)) for name in workbook.sheet_names(path)]
        sheets = [chunks for chunks in sheets if any(chunk.rows for chunk in chunks)]
        if sheets[1:]:
            raise fault(path, "several sheets have cells. Save the product list by itself.")
        return list(chain(*sheets))
    hint, blocks = without_hint(read_blocks(path, encoding, "products.encoding"))
    first, *others = blocks
    dialect = delimited.Dialect(hint or table_separator(first.lines, ()), "csv")
    try:
        return list(delimited.read_chunks(path, [first, *others], dialect))
    except delimited.QuotingError as error:
        advice = 'Write a quote inside a cell as "", and put the cell in quotes.'
        raise fault(path, f"{error.cause}. {advice}", error.line) from None
