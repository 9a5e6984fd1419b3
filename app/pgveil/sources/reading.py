"""How a job reads its file: settled at its first load, and from then on as stored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.readings import ReadingRecord, save_reading, stored_reading
from pgveil.errors import InputError
from pgveil.files.formats.text import Span
from pgveil.job.source import FILE_KEYS, Source
lazy from pgveil.files.guessing.first_load import Watch, check_layout
lazy from pgveil.files.guessing.settle import settle
lazy from pgveil.files.lines import Lines
lazy from pgveil.files.reader import read_settled


class FileReader:
    """It is settled anew only when the job changes a key that says how to read the file."""

    def __init__(self, source: Source, job: StoredJob) -> None:
        self._source, self._job = source, job
        self._given = _keys(source, *FILE_KEYS, "transaction", "item") | {"file": source.path.name}
        self._stored = stored_reading(job)
        self.warnings: list[str] = []

    @property
    def is_settled(self) -> bool:
        return self._stored is not None and self._stored.given == self._given

    @property
    def settled(self) -> Source:
        assert self._stored
        return Source.model_validate(self._source.model_dump() | self._stored.settled)

    @contextmanager
    def read(self, path: Path, columns: Sequence[str], span: Span) -> Iterator[Lines]:
        if self._stored and self.is_settled:
            with read_settled(
                self.settled.with_keys(file=path),
                columns,
                inherited=self._stored.inherited,
                span=span,
            ) as lines:
                yield lines
            return
        inherited = self._stored is not None and self._stored.inherited
        is_upgrade = self._stored is not None and not self._stored.given
        source = self._source.with_keys(file=path)
        settled = settle(source, inherited=is_upgrade)
        with self._doubting(is_upgrade):
            check_layout(source, settled)
        with read_settled(settled, columns, inherited=inherited, span=span) as lines:
            watch = Watch(lines)
            yield lines
        with self._doubting(is_upgrade):
            watch.check(source, settled)
        self._stored = ReadingRecord(self._given, _keys(settled, *FILE_KEYS), inherited)
        save_reading(self._job, self._stored)

    @contextmanager
    def _doubting(self, is_upgrade: bool) -> Iterator[None]:
        """A published job's ledger depends on its reading, so that stands even if in doubt."""
        try:
            yield
        except InputError as doubt:
            if not is_upgrade:
                raise
            self.warnings.append(f"The file is read as before, but {doubt}")


def _keys(source: Source, *names: str) -> dict[str, Any]:
    return source.model_dump(mode="json", include=set(names), exclude_defaults=True)
