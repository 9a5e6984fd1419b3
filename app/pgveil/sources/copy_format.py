"""Columns of Python and NumPy values on their way into COPY."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


def binary(*columns: NDArray[np.integer[Any]]) -> bytes:
    """Rows of integer and bigint values in COPY's binary format. None is null."""
    layout = ">i2" + "".join(f",>i4,>i{column.itemsize}" for column in columns)
    rows = np.empty(len(columns[0]), dtype=layout)
    rows["f0"] = len(columns)
    for number, column in enumerate(columns):
        rows[f"f{2 * number + 1}"] = column.itemsize
        rows[f"f{2 * number + 2}"] = column
    return b"".join((_HEADER, rows.data, _TRAILER))


def escaped(values: Sequence[str | None]) -> list[str]:
    """Values as fields of COPY's text format. Readers refuse NUL, so it is free to mark ends."""
    if not values:
        return []
    text = "\0".join([value or "" for value in values])
    for character, escape in _ESCAPES.items():
        text = text.replace(character, escape)
    return text.split("\0")


def elements(values: Sequence[str | None]) -> list[str]:
    """Values as elements of an array in such a field. An empty one is null."""
    if not values:
        return []
    inner = "\0".join([value or "" for value in values]).replace("\\", "\\\\").replace('"', '\\"')
    return [f'"{field}"' if field else "NULL" for field in escaped(inner.split("\0"))]


def text(*columns: Iterable[str]) -> bytes:
    """Rows of `escaped` fields in COPY's text format."""
    rows = "\n".join(map("\t".join, zip(*columns, strict=True)))
    return f"{rows}\n".encode() if rows else b""


def ahead[T](batches: Iterator[T]) -> Generator[T]:
    """Prepare the next batch while the server takes this one.

    The caller should do little but COPY: each time that it lets go of the GIL, it waits for it.
    """
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = worker.submit(next, batches, None)
            yield batch
