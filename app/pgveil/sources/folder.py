"""The files of a source, and which of them have changed since they were loaded."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from itertools import count
from pathlib import Path

from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.files.formats.parquet import is_parquet, parts
from pgveil.files.formats.text import Span
from pgveil.files.formats.workbook import is_workbook
from pgveil.job.source import Source

_COARSEST_CLOCK = 2  # seconds; a file system cannot tell apart all the writes within so many
_BEING_WRITTEN = 3600  # seconds
_BLOCK = 1 << 20


@dataclass(frozen=True)
class FileRecord:
    file_id: int
    name: str
    stamp: str | None
    digest: str
    size: int
    can_grow: bool
    runs: int
    skipped: int
    reading: str


@dataclass(frozen=True)
class SourceFile:
    """`record` is as of now, but for the runs and skipped rows that are still to be parsed."""

    path: Path
    record: FileRecord
    span: Span | None  # that must be parsed; None if the file is loaded as it is
    first_stamp: str

    @property
    def is_kept(self) -> bool:
        """Whether the lines that are loaded from it still hold."""
        return self.span is None or self.span.start > 0

    def afresh(self) -> SourceFile:
        span = Span(whole_lines=self.span is not None and self.span.whole_lines)
        return replace(self, record=replace(self.record, runs=0, skipped=0), span=span)

    def check_unchanged(self) -> None:
        if _stamp(self.path) != self.first_stamp:
            raise InputError(
                f"{self.path} changed while it was read. Try again once it is written."
            )


def loaded_files(dataset: Dataset) -> list[FileRecord]:
    return [FileRecord(*row) for row in dataset.execute("files.all")]


def save_files(dataset: Dataset, records: Iterable[FileRecord]) -> None:
    dataset.execute("files.forget_all")
    dataset.copy_rows("files.copy", map(astuple, records))


def survey(
    source: Source, loaded: list[FileRecord], reading: str, *, full: bool
) -> list[SourceFile]:
    """A file that was only renamed keeps its lines. With `full`, every file is hashed."""
    paths, loaded = source.paths(), [record for record in loaded if record.reading == reading]
    by_name, by_digest = {r.name: r for r in loaded}, {r.digest: r for r in loaded if r.runs}
    unfinished = _half_written(source, paths, by_name)
    looks = [
        _look(
            source, path, by_name.get(str(path)), reading, full=full, whole_lines=path in unfinished
        )
        for path in paths
    ]
    taken = {one.record.file_id for one in looks if one.span is None}
    for place, one in enumerate(looks):
        if (same := by_digest.get(one.record.digest)) and same.file_id not in taken:
            record = replace(same, name=one.record.name, stamp=one.record.stamp)
            looks[place] = replace(one, record=record, span=None)
            taken.add(same.file_id)
    new_ids = count(max((r.file_id for r in loaded), default=-1) + 1)
    for place, one in enumerate(looks):
        if one.span and (one.record.file_id in taken or one.record.file_id < 0):
            looks[place] = replace(one, record=replace(one.record, file_id=next(new_ids))).afresh()
    return looks


def refuse_copies(records: Iterable[FileRecord]) -> None:
    names: dict[str, str] = {}
    for record in (record for record in records if record.runs):
        if (first := names.setdefault(record.digest, record.name)) != record.name:
            raise InputError(
                f"{first} and {record.name} are the same, so their orders would count twice. "
                "Remove one."
            )


def ends_with_line_break(path: Path) -> bool:
    with parts(path)[-1].open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 4, 0))
        return file.read().rstrip(b"\0").endswith((b"\n", b"\r"))  # UTF-16 pads it with NUL


def _is_plain(source: Source, path: Path) -> bool:
    """Whether it can be read from the start of any line."""
    is_packed = is_parquet(path) or is_workbook(path) or path.suffix.lower() in (".gz", ".arff")
    return (
        not is_packed and source.format != "arff" and "a\n".encode(source.encoding).endswith(b"a\n")
    )


def _half_written(source: Source, paths: list[Path], loaded: dict[str, FileRecord]) -> set[Path]:
    """Recent files that end in the middle of a line, where most others end with a line break."""
    plain = [path for path in paths if _is_plain(source, path) and path.stat().st_size]
    unended = {path for path in plain if not ends_with_line_break(path)}
    if len(paths) == 1 or 2 * len(unended) > len(plain):
        return set()
    recent = (path for path in unended if time.time() - path.stat().st_mtime < _BEING_WRITTEN)
    return {path for path in recent if not _is_loaded_whole(path, loaded.get(str(path)))}


def _is_loaded_whole(path: Path, old: FileRecord | None) -> bool:
    return old is not None and old.size == path.stat().st_size


def _look(
    source: Source,
    path: Path,
    old: FileRecord | None,
    reading: str,
    *,
    full: bool,
    whole_lines: bool,
) -> SourceFile:
    stamp = _stamp(path)
    if old and old.stamp == stamp and not full:
        return SourceFile(path, old, None, stamp)
    digest, size, lines, span = hashlib.sha256(), 0, 1, Span(whole_lines=whole_lines)
    for block in _blocks(path, old.size if old else 0, whole_lines):
        digest.update(block)
        size += len(block)
        lines += block.count(b"\n") if old and old.can_grow else 0
        if old and old.can_grow and size == old.size and digest.hexdigest() == old.digest:
            span = Span(size, lines, whole_lines)
    age = min(time.time() - part.stat().st_ctime for part in parts(path))
    record = FileRecord(
        old.file_id if old else -1,
        str(path),
        stamp if age > _COARSEST_CLOCK and not whole_lines else None,
        digest.hexdigest(),
        size,
        _is_plain(source, path) and (whole_lines or ends_with_line_break(path)),
        old.runs if old and span.start else 0,
        old.skipped if old and span.start else 0,
        reading,
    )
    return SourceFile(path, record, span, stamp)


def _blocks(path: Path, seam: int, whole_lines: bool) -> Iterator[bytes]:
    """One of them ends at the seam."""
    for part in parts(path):
        with part.open("rb") as file:
            while block := file.read(
                min(_BLOCK, seam - file.tell()) if file.tell() < seam else _BLOCK
            ):
                if whole_lines and not block.endswith(b"\n"):
                    block += file.readline()
                    block = block[: block.rfind(b"\n") + 1]
                yield block


def _stamp(path: Path) -> str:
    statuses = (part.stat() for part in parts(path))
    return str([(one.st_ino, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in statuses])
