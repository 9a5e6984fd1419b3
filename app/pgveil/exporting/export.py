"""Writes a release to a file, in the format that the file's name asks for."""

import gzip
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from pgveil.errors import InputError
from pgveil.exporting.atomic import replacing
from pgveil.exporting.csv_file import write_csv
from pgveil.exporting.view_reader import Exported, ViewReader
lazy from pgveil.exporting.basket_file import write_baskets
lazy from pgveil.exporting.parquet_file import write_parquet

__all__ = ["Exported", "export_view"]

_QUICK = 3  # of gzip's levels


def export_view(
    connection: psycopg.Connection[Any],
    view: sql.Composable,
    keys: Sequence[str],
    item: str,
    path: Path,
    *,
    exact: bool = False,
    of_changes: bool = False,
) -> Exported:
    """Write the view in order of key and item. Call it in a REPEATABLE READ transaction.

    Unless `exact`, an apostrophe goes before each CSV cell that a spreadsheet would run.
    """
    if of_changes and path.suffix.lower() == ".dat":
        raise InputError(
            "A .dat file has no keys, so it cannot hold changes. Use .csv or .parquet."
        )
    reader = ViewReader(connection, view, keys, item, of_changes=of_changes)
    if str(path) == "-":
        return write_csv(reader, sys.stdout.buffer, exact=exact)
    write = _writer(path, exact)
    with replacing(path) as draft:
        return write(reader, draft)


def _csv(view: ViewReader, path: Path, *, exact: bool, is_zipped: bool) -> Exported:
    with path.open("wb") as file:
        if not is_zipped:
            return write_csv(view, file, exact=exact)
        with gzip.GzipFile("", "wb", _QUICK, file, mtime=0) as zipped:
            return write_csv(view, zipped, exact=exact)


def _writer(path: Path, exact: bool) -> Callable[[ViewReader, Path], Exported]:
    match path.suffix.lower():
        case ".csv":
            return partial(_csv, exact=exact, is_zipped=False)
        case ".gz" if path.stem.lower().endswith(".csv"):
            return partial(_csv, exact=exact, is_zipped=True)
        case ".dat":
            return write_baskets
        case ".parquet" if find_spec("pyarrow"):
            return write_parquet
        case ".parquet":
            raise InputError(
                "Writing .parquet needs pyarrow. In pgveil's folder, run "
                '`uv sync --extra parquet` or `pip install ".[parquet]"`.'
            )
    raise InputError(
        f"Cannot tell the format of {path}. End its name in .csv, .csv.gz, .dat or .parquet."
    )
