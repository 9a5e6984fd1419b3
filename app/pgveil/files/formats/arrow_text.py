"""A typed column of a Parquet file as text."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

lazy import pyarrow as pa
lazy from pyarrow import ArrowException, types

from pgveil.files.rows import cell_text


def is_list(kind: Any) -> bool:
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def column_text(column: Any, *, is_uuid: bool, inherited: bool) -> list[Any]:
    """A text for each value, or for a list the texts of its members.

    `inherited` keeps the spellings of pgveil 0.1.0, such as 0E-10 for a decimal 0.
    """
    column = getattr(column, "storage", column)  # of an extension type
    if types.is_dictionary(column.type) and not inherited:
        column = column.dictionary_decode()
    kind = column.type
    if is_list(kind):
        return [list(map(cell_text, basket or [None])) for basket in column.to_pylist()]
    if is_uuid:
        return _each(column, lambda value: str(UUID(bytes=value)))
    if types.is_fixed_size_binary(kind):
        return _each(column, _other)
    if types.is_decimal(kind) and not inherited:
        return _each(column, "{:f}".format)
    if types.is_float32(kind) and not inherited:
        # Arrow writes the shortest text that gives the same 32 bits: 19.99, not 19.989999771118164.
        return _each(column.cast("string"), lambda text: cell_text(float(text)))
    with suppress(ArrowException, OverflowError, ValueError):
        if types.is_temporal(kind) and getattr(kind, "unit", None) == "ns":
            return _nanoseconds(column)
        if types.is_floating(kind) or types.is_temporal(kind):
            # Arrow would write a long barcode with an exponent, and a time with trailing zeros.
            return _each(column, cell_text)
    try:
        return list(column.cast("string").fill_null("").to_numpy(zero_copy_only=False).tolist())
    except ArrowException:  # a struct, a map, or bytes that are no text
        return _each(column, _other)


def _each(column: Any, spell: Callable[[Any], str]) -> list[str]:
    return ["" if value is None else spell(value) for value in column.to_pylist()]


def _nanoseconds(column: Any) -> list[str]:
    """Python's times end at microseconds, so Arrow needs pandas for these. Spelt as pandas does."""
    counts = column.cast("int64").to_pylist()
    micro = pa.array([count and count // 1000 for count in counts], pa.int64())
    if pa.types.is_duration(column.type):
        return _each(micro.cast(pa.duration("us")), str)
    is_stamp = pa.types.is_timestamp(column.type)
    times = micro.cast(pa.timestamp("us", column.type.tz) if is_stamp else pa.time64("us"))
    texts = _each(times, str)
    for row, count in enumerate(counts):
        if is_stamp and count and count % 1000:
            text = times[row].as_py().isoformat(" ", "microseconds")
            texts[row] = f"{text[:26]}{count % 1000:03}{text[26:]}"
    return texts


def _other(value: object) -> str:
    if not isinstance(value, bytes):
        return str(value)
    with suppress(UnicodeDecodeError):
        if b"\0" not in value:
            return value.decode()
    return f"\\x{value.hex()}"
