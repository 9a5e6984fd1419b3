"""A file, or several of one layout, as a source."""

import hashlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from importlib.metadata import version
from itertools import chain

from pgveil.catalogue.releases import SourceRecord
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.files.faults import EmptyError
from pgveil.job.model import Job
from pgveil.progress import Clock
from pgveil.shape import BASKETS, Column, Shape
from pgveil.sources.folder import (
    SourceFile,
    ends_with_line_break,
    loaded_files,
    refuse_copies,
    save_files,
    survey,
)
from pgveil.sources.loader import Findings, OpenSource, Origin
from pgveil.sources.reading import FileReader
from pgveil.sources.writer import Writer
lazy from pgveil.files.lines import Lines
lazy from pgveil.sources.basket_file import BasketFiles
lazy from pgveil.sources.keyed_file import KeyedFiles

type Opened = tuple[SourceFile, Lines | None]

_NAME_BYTES = 63  # PostgreSQL cuts off the rest


class FileLoader:
    """It imports the readers late, since they load NumPy, which an idle night does not need."""

    def __init__(
        self, job: Job, dataset: Dataset, before: SourceRecord | None, clock: Clock, *, full: bool
    ) -> None:
        self._job, self._dataset, self._clock, self._full = job, dataset, clock, full
        self._reading = FileReader(job.source, dataset.job)
        self._loaded = loaded_files(dataset) if before else []
        self._findings = Findings(
            [Origin(str(job.source.path.resolve()))], warnings=self._reading.warnings
        )

    def fingerprint(self) -> str:
        return _digest(
            self._keys, [(f.record.name, f.record.digest, f.record.stamp) for f in self._files]
        )

    def findings(self) -> Findings:
        return self._findings

    @contextmanager
    def open(self, before: SourceRecord | None) -> Iterator[OpenSource]:
        is_known = before and self._loaded and self._loaded[0].reading == self._keys
        shape, files = before.shape if before and is_known else None, self._files
        if shape is None or (shape == BASKETS and not self._only_appended()):
            files = [one.afresh() for one in files]
        with self._readable(), closing(self._opened(files)) as coming:
            first = []
            while shape is None:
                one, lines = next(coming, (None, None))
                if one is None:
                    raise InputError(f"All the files of {self._job.source.path} are empty.")
                first.append((one, lines))
                shape = self._shape(lines) if lines else None
            last = files[-1]
            unfinished = not (last.record.can_grow or ends_with_line_break(last.path))
            yield OpenSource(shape, partial(self._write, files, chain(first, coming)), unfinished)
            for one in files:
                one.check_unchanged()

    @cached_property
    def _keys(self) -> str:
        job = self._job
        return _digest(version("pgveil"), job.source.model_dump_json(), job.release.columns)

    @cached_property
    def _files(self) -> list[SourceFile]:
        with self._readable():
            return survey(self._job.source, self._loaded, self._keys, full=self._full)

    def _only_appended(self) -> bool:
        """Whether the baskets that are loaded still come first."""
        old = [record.file_id for record in self._loaded]
        kept = self._files[: len(old)]
        is_whole = all(one.span is None for one in kept[:-1]) and kept[-1].is_kept
        return is_whole and [one.record.file_id for one in kept] == old

    def _opened(self, files: list[SourceFile]) -> Generator[Opened]:
        """Each file, with its lines if there are any to parse."""
        for one in files:
            if one.span is None:
                yield one, None
                continue
            if one.span.whole_lines:
                self._findings.warnings.append(
                    f"{one.path} ends in the middle of a line, which is left for a later run."
                )
            with ExitStack() as stack:
                lines = None
                with self._maybe_empty(one):
                    if one.record.size or not one.span.whole_lines:
                        reading = self._reading.read(one.path, self._job.release.columns, one.span)
                        lines = stack.enter_context(reading)
                yield one, lines

    def _maybe_empty(self, one: SourceFile) -> suppress:
        """A day without orders is no fault, nor is an end that has only gained blank lines."""
        return suppress(*[EmptyError] * (self._job.source.is_folder or one.is_kept))

    def _shape(self, lines: Lines) -> Shape:
        if not lines.key_names:
            return BASKETS
        _check_names([*lines.key_names, lines.item_name, *lines.column_names])
        key, columns = (tuple(map(Column, n)) for n in (lines.key_names, lines.column_names))
        # An id column that the job does not name is the row number that R or pandas wrote.
        is_numbered = not self._job.source.transaction
        if is_numbered and self._job.source.is_folder:
            raise InputError("Each file numbers its own rows, so those are no keys. Name the key.")
        return Shape(key, Column(lines.item_name), columns, is_numbered)

    def _write(self, files: list[SourceFile], opened: Iterable[Opened], writer: Writer) -> int:
        kept = {one.record.file_id for one in files if one.is_kept}
        stale = [record.file_id for record in self._loaded if record.file_id not in kept]
        target = (
            BasketFiles(writer, is_part=bool(kept))
            if writer.dataset.shape == BASKETS
            else KeyedFiles(writer, stale, is_part=bool(kept))
        )
        records = []
        for one, lines in opened:
            runs = one.record.runs
            with self._maybe_empty(one):
                runs = target.add(lines, one.record.file_id, runs, self._clock) if lines else runs
            skipped = one.record.skipped + (lines.skipped if lines else 0)
            records.append(replace(one.record, runs=runs, skipped=skipped))
        refuse_copies(records)
        self._findings.warnings.extend(target.finish(len(files)))
        save_files(writer.dataset, records)
        return sum(record.skipped for record in records)

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot read {error.filename or self._job.source.path}: {error.strerror}. "
                "Check source.file."
            ) from None


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _check_names(names: Sequence[str]) -> None:
    first: dict[str, str] = {}
    for name in names:
        other = first.setdefault(name.encode()[:_NAME_BYTES].decode(errors="ignore"), name)
        if other != name:
            raise InputError(
                f'The columns "{other}" and "{name}" agree in their first {_NAME_BYTES} bytes, '
                "which is all that PostgreSQL keeps of a name. Rename one, or leave it out."
            )
