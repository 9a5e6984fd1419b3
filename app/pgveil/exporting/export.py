"""Writes a release to a file, in the format that the file's name asks for."""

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

__all__ = ["Exported", "export_view"]


def export_view(
    connection: psycopg.Connection[Any],
    view: sql.Composable,
    keys: Sequence[str],
    item: str,
    path: Path,
    *,
    exact: bool = False,
) -> Exported:
    """Write the view in order of key and item. Call it in a REPEATABLE READ transaction.

    Unless `exact`, an apostrophe goes before each CSV cell that a spreadsheet would run.
    """
    write = _writer(path, exact)
    with replacing(path) as draft:
        return write(ViewReader(connection, view, keys, item), draft)


def _writer(path: Path, exact: bool) -> Callable[[ViewReader, Path], Exported]:
    match path.suffix.lower():
        case ".csv":
            return partial(write_csv, exact=exact)
        case ".dat":
            from pgveil.exporting.basket_file import write_baskets

            return write_baskets
        case ".parquet" if find_spec("pyarrow"):
            from pgveil.exporting.parquet_file import write_parquet

            return write_parquet
        case ".parquet":
            raise InputError(
                "Writing .parquet needs pyarrow. In pgveil's folder, run "
                '`uv sync --extra parquet` or `pip install ".[parquet]"`.'
            )
    raise InputError(f"Cannot tell the format of {path}. End its name in .csv, .dat or .parquet.")
