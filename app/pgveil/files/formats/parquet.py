"""A Parquet file, or a folder of them as Spark writes it, as rows under a row of column names."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pgveil.files.faults import fault, missing_extra, open_file
from pgveil.files.formats.arrow_text import column_text, is_list
from pgveil.files.header import Header
from pgveil.files.rows import Chunk, Row

_CELLS = 20_000  # in a chunk


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def parts(path: Path) -> list[Path]:
    """The files that hold the rows. Spark's notes on them start with a dot or an underscore."""
    if not (is_parquet(path) and path.is_dir()):
        return [path]
    found = sorted(part for part in path.iterdir() if part.name[0] not in "._")
    if not found or any(part.is_dir() for part in found):
        raise fault(
            path, "a Parquet folder must hold files and no folders. Write it unpartitioned."
        )
    return found


def read_chunks(
    path: Path, only: Sequence[str], released: Sequence[str] = (), *, inherited: bool = False
) -> Generator[Chunk]:
    """Reads just the columns in `only`, if it names any.

    With `inherited`, all but the `released` columns spell numbers as pgveil 0.1.0 did.
    """
    files, names = parts(path), None
    for place, part in enumerate(files):
        with _opened(part) as table:
            if names is None:
                names = _names(path, table.schema_arrow, only)
                yield Chunk(path, [names], [0], 0).without_blanks()
            if _names(part, table.schema_arrow, only) != names:
                raise fault(
                    part, f"its columns are not those of {files[0].name}. Write both again."
                )
            new = _named(path, names, released) if inherited else names
            uuids = {one.path for one in table.schema if one.logical_type.type == "UUID"}
            done = 0
            for batch in table.iter_batches(_CELLS // max(len(names), 1) + 1, columns=names):
                numbers = range(done + 1, done + len(batch) + 1)
                done += len(batch)
                progress = (place + done / table.metadata.num_rows) / len(files)
                yield Chunk(part, _rows(batch, uuids, new), numbers, progress).without_blanks()


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        from pyarrow import ArrowException
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise missing_extra(path, "parquet") from None
    with open_file(path) as file:
        try:
            # Spark's timestamps are microseconds, and as nanoseconds would overflow after 2262.
            yield ParquetFile(
                file, pre_buffer=False, buffer_size=1 << 20, coerce_int96_timestamp_unit="us"
            )
        except (ArrowException, OSError, UnicodeError) as error:
            raise fault(
                path, "this is not a readable Parquet file. Write it again.", detail=str(error)
            ) from None


def _names(path: Path, schema: Any, only: Sequence[str]) -> list[str]:
    """Lists come last, since each spreads over as many cells as it has items."""
    fields = sorted(schema, key=lambda field: is_list(field.type))
    names = [field.name for field in fields if not field.name.startswith("__index_level_")]
    return _named(path, names, only) if only else names


def _named(path: Path, names: list[str], wanted: Sequence[str]) -> list[str]:
    positions = Header(names, 1).positions(Chunk(path, [names], [0], 0), wanted)
    return [names[position] for position in sorted(set(positions))]


def _rows(batch: Any, uuids: set[str], new: Sequence[str]) -> list[Row]:
    columns = [
        column_text(column, is_uuid=name in uuids, inherited=name not in new)
        for name, column in zip(batch.schema.names, batch.columns, strict=True)
    ]
    rows = zip(*columns, strict=True)
    if not (lists := sum(is_list(column.type) for column in batch.columns)):
        return list(rows)
    return [[*row[:-lists], *(cell for cells in row[-lists:] for cell in cells)] for row in rows]
