"""A file as a source, whatever its format and layout."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version

from pgveil.catalogue.jobs import StoredJob
from pgveil.errors import InputError
from pgveil.files.formats.parquet import parts
from pgveil.job.model import Job
from pgveil.progress import Clock
from pgveil.shape import BASKETS, Column, Shape
from pgveil.sources.loader import Findings, OpenSource, Origin
from pgveil.sources.reading import Reading

_NAME_BYTES = 63  # PostgreSQL cuts off the rest


class FileLoader:
    def __init__(self, job: Job, stored: StoredJob, clock: Clock) -> None:
        self._job, self._path, self._clock = job, job.source.path, clock
        self._reading = Reading(job.source, stored)
        with self._readable():
            self._first_stamp = self._stamp()

    def fingerprint(self) -> str:
        reading = version("pgveil"), self._job.source.model_dump_json(), self._job.release.columns
        digest = hashlib.sha256(repr(reading).encode())
        with self._readable():
            for part in parts(self._path):
                with part.open("rb") as file:
                    hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()

    @contextmanager
    def open(self) -> Iterator[OpenSource]:
        # These load NumPy, which a night without changes does not need.
        from pgveil.sources.basket_file import append_baskets
        from pgveil.sources.keyed_file import load_keyed_file

        source = self._job.source
        with self._readable(), self._reading.read(self._job.release.columns) as lines:
            shape, write = BASKETS, append_baskets
            if lines.key_names:
                _check_names([*lines.key_names, lines.item_name, *lines.column_names])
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

    def findings(self) -> Findings:
        return Findings([Origin(str(self._path.resolve()))])

    def _stamp(self) -> list[tuple[int, int, int]]:
        statuses = (part.stat() for part in parts(self._path))
        return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in statuses]

    def _ends_with_line_break(self) -> bool:
        with parts(self._path)[-1].open("rb") as file:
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


def _check_names(names: Sequence[str]) -> None:
    first: dict[str, str] = {}
    for name in names:
        other = first.setdefault(name.encode()[:_NAME_BYTES].decode(errors="ignore"), name)
        if other != name:
            raise InputError(
                f'The columns "{other}" and "{name}" agree in their first {_NAME_BYTES} bytes, '
                "which is all that PostgreSQL keeps of a name. Rename one, or leave it out."
            )
