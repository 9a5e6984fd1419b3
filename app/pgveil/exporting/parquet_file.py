"""The view's rows as Parquet. A column that Arrow cannot hold exactly is written as text."""

from contextlib import closing
from pathlib import Path

import psycopg
import pyarrow as pa
from psycopg import sql
from pyarrow import csv, parquet

from pgveil.database.copying import CopyBlock
from pgveil.exporting.view_reader import Exported, ViewReader, reference, type_name

_TYPES = {
    "bool": pa.bool_(),
    "int2": pa.int16(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float32(),
    "float8": pa.float64(),
    "bytea": pa.binary(),
}
_YEARS = ("0001-01-01", "9999-12-31 23:59:59.999999")
# PostgreSQL also has infinity, years BC and 24:00.
_BOUNDED_TYPES = {
    "date": (pa.date32(), _YEARS),
    "timestamp": (pa.timestamp("us"), _YEARS),
    "timestamptz": (pa.timestamp("us", "UTC"), _YEARS),
    "time": (pa.time64("us"), ("00:00", "23:59:59.999999")),
}
_DECIMAL_DIGITS = 38  # the most that Parquet's readers agree on


def write_parquet(view: ViewReader, path: Path) -> Exported:
    schema = pa.schema([(column.name, _arrow_type(view, column)) for column in view.columns])
    rows = 0
    blocks = view.rows(map(reference, schema.names))
    with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer, closing(blocks):
        for block in blocks:
            writer.write_table(_table(block, schema))
            rows += block.rows
    return Exported(rows)


def _arrow_type(view: ViewReader, column: psycopg.Column) -> pa.DataType:
    name = type_name(column)
    if name == "numeric":
        return _decimal_type(view, column)
    if name in _BOUNDED_TYPES:
        arrow_type, bounds = _BOUNDED_TYPES[name]
        low, high = map(sql.Literal, bounds)
        [(fits,)] = view.execute("export.within", column=reference(column.name), low=low, high=high)
        return arrow_type if fits else pa.string()
    return _TYPES.get(name, pa.string())


def _decimal_type(view: ViewReader, column: psycopg.Column) -> pa.DataType:
    """The declared digits if there are any, so that every export has the same schema."""
    [(whole, scale, finite)] = view.execute("export.digits", column=reference(column.name))
    digits = max(_DECIMAL_DIGITS, whole + scale)
    if column.precision and column.scale is not None and 0 <= column.scale <= column.precision:
        digits, scale = column.precision, column.scale
    return pa.decimal128(digits, scale) if finite and digits <= _DECIMAL_DIGITS else pa.string()


def _table(block: CopyBlock, schema: pa.Schema) -> pa.Table:
    # After a blank line, Arrow cannot take the first cell's first character for a byte order mark.
    data = b"\n" + block.data
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=schema.names, block_size=len(data), use_threads=False),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            column_types=schema,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            true_values=["t"],
            false_values=["f"],
        ),
    )
    columns = [_unhex(column) if column.type == pa.binary() else column for column in table.columns]
    return pa.table(columns, schema=schema)


def _unhex(column: pa.ChunkedArray) -> pa.Array:
    values = [text and bytes.fromhex(text[2:].decode()) for text in column.to_pylist()]
    return pa.array(values, pa.binary())
