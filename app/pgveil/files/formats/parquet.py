"""A Parquet file as rows of cells, under a row of its column names."""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

from pgveil.files.faults import fault, missing_extra, open_file
from pgveil.files.header import Header
from pgveil.files.rows import Chunk, Row, cell_text

_CELLS = 20_000  # in a chunk


def read_chunks(path: Path, only: Sequence[str]) -> Generator[Chunk, None, None]:
    """Reads just the columns in `only`, if it names any."""
    try:
        from pyarrow import ArrowException
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise missing_extra(path, "parquet") from None
    with open_file(path) as file:
        try:
            yield from _chunks(path, ParquetFile(file, pre_buffer=False, buffer_size=1 << 20), only)
        except (ArrowException, OSError, UnicodeError) as error:
            raise fault(
                path, "this is not a readable Parquet file. Write it again.", detail=str(error)
            ) from None


def _chunks(path: Path, table: Any, only: Sequence[str]) -> Iterator[Chunk]:
    names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
    if only:
        positions = Header(names, 1).positions(Chunk(path, [names], [0], 0), only)
        names = [names[position] for position in sorted(set(positions))]
    yield Chunk(path, [names], [0], 0).without_blanks()
    done = 0
    for batch in table.iter_batches(_CELLS // max(len(names), 1) + 1, columns=names):
        numbers = range(done + 1, done + len(batch) + 1)
        done += len(batch)
        rows = _rows(batch.columns)
        yield Chunk(path, rows, numbers, done / table.metadata.num_rows).without_blanks()


def _rows(columns: Sequence[Any]) -> list[Row]:
    """A list, which is a whole basket, spreads over as many cells as it has items."""
    from pyarrow import types

    lists = [types.is_list(column.type) or types.is_large_list(column.type) for column in columns]
    if not any(lists):
        return list(zip(*map(_text, columns), strict=True))
    spread = [
        [list(map(cell_text, basket or [None])) for basket in column.to_pylist()]
        if is_list
        else [[cell] for cell in _text(column)]
        for column, is_list in zip(columns, lists, strict=True)
    ]
    return [[cell for cells in row for cell in cells] for row in zip(*spread, strict=True)]


def _text(column: Any) -> list[str]:
    from pyarrow import types

    if types.is_floating(column.type) or types.is_temporal(column.type):
        # Arrow would write a long barcode with an exponent, and a time with trailing zeros.
        return list(map(cell_text, column.to_pylist()))
    cells: list[str] = column.cast("string").fill_null("").to_numpy(zero_copy_only=False).tolist()
    return cells
