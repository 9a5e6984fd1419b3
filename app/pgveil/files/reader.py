"""Opens a source file as batches of lines."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

import numpy as np

from pgveil.errors import InputError
from pgveil.files.lines import Batch, Lines
from pgveil.job.source import Source


@contextmanager
def read_lines(source: Source, columns: Sequence[str] = ()) -> Iterator[Lines]:
    assert source.file is not None
    if not source.file.is_file():
        raise InputError(f"There is no file {source.file}. Check source.file.")
    with source.file.open(encoding=source.encoding, newline="") as text:
        separator = source.separator or ("," if "," in text.read(65536) else " ")
        text.seek(0)
        rows = filter(None, csv.reader(text, delimiter=separator))
        lines = Lines(source.transaction, source.item or "item", tuple(columns), iter(()))
        header = next(rows) if source.item else []
        lines.batches = _batches(rows, header, lines)
        yield lines


def _batches(rows: Iterator[list[str]], header: list[str], lines: Lines) -> Iterator[Batch]:
    codes: dict[str, int] = {}
    while chunk := list(islice(rows, 20_000)):
        keys = [[row[header.index(name)] for row in chunk] for name in lines.key_names]
        kept: list[list[str | None]] = [
            [row[header.index(name)] for row in chunk] for name in lines.column_names
        ]
        if header:
            chunk = [[row[header.index(lines.item_name)]] for row in chunk]
        groups = [
            [codes.setdefault(cell, len(codes)) for cell in map(str.strip, row) if cell]
            for row in chunk
        ]
        lines.items[:] = codes
        sizes = np.array([len(group) for group in groups if group], np.int32)
        yield Batch(keys, sizes, np.fromiter(chain.from_iterable(groups), np.int32), kept)
