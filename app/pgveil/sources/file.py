"""A file as a source, whatever its format and layout."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from pgveil.errors import InputError
from pgveil.job.model import Job
from pgveil.progress import Clock
from pgveil.shape import BASKETS, Column, Shape
from pgveil.sources.loader import OpenSource, Origin


class FileLoader:
    def __init__(self, job: Job, clock: Clock) -> None:
        assert job.source.file
        self._job, self._path, self._clock = job, job.source.file, clock
        with self._readable():
            self._first_stamp = self._stamp()

    def fingerprint(self) -> str:
        reading = version("pgveil"), self._job.source.model_dump_json(), self._job.release.columns
        with self._readable(), self._path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(repr(reading).encode()))
        return digest.hexdigest()

    @contextmanager
    def open(self) -> Iterator[OpenSource]:
        # These load NumPy, which a night without changes does not need.
        from pgveil.files.reader import read_lines
        from pgveil.sources.basket_file import append_baskets
        from pgveil.sources.keyed_file import load_keyed_file

        source = self._job.source
        with self._readable(), read_lines(source, self._job.release.columns) as lines:
            shape, write = BASKETS, append_baskets
            if lines.key_names:
                key, columns = (
                    tuple(map(Column, n)) for n in (lines.key_names, lines.column_names)
                )
                # An id column that the job does not name is the row number that R or pandas wrote.
                shape = Shape(key, Column(lines.item_name), columns, not source.transaction)
                write = load_keyed_file
            unfinished = not self._ends_with_line_break()
            yield OpenSource(shape, lambda writer: write(writer, lines, self._clock), unfinished)
            if self._stamp() != self._first_stamp:
                raise InputError(
                    f"{self._path} changed while it was read. Try again once it is written."
                )

    def origins(self) -> list[Origin]:
        return [Origin(str(self._path.resolve()))]

    def _stamp(self) -> tuple[int, int, int]:
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _ends_with_line_break(self) -> bool:
        with self._path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 4, 0))
            return file.read().rstrip(b"\0").endswith((b"\n", b"\r"))  # UTF-16 pads it with NUL

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot read {self._path}: {error.strerror}. Check source.file."
            ) from None
