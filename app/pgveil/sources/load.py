"""Bringing the loaded source up to date with the job's source."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from pgveil.catalogue.releases import SourceRecord, save_source
from pgveil.dataset.dataset import Dataset
from pgveil.errors import DatabaseError
from pgveil.job.model import Job
from pgveil.progress import Clock
from pgveil.sources.file import FileLoader
from pgveil.sources.loader import Findings, Loader, ReloadError, SnapshotTooOldError
from pgveil.sources.table_or_query import TableLoader
from pgveil.sources.writer import Writer

_ATTEMPTS = 5


@dataclass(frozen=True)
class Loaded:
    dataset: Dataset  # in the source's shape
    source: SourceRecord
    findings: Findings
    is_full: bool  # a full comparison was asked for


@contextmanager
def loading(
    dataset: Dataset, job: Job, clock: Clock, *, start_over: bool = False, full: bool = False
) -> Iterator[Loaded]:
    """A transaction that starts with the load."""
    for _ in range(_ATTEMPTS):
        with suppress(SnapshotTooOldError), dataset.transaction(start_over=start_over):
            yield load(dataset, job, clock, full=full)
            return
    raise DatabaseError(
        f"The source was truncated or replaced {_ATTEMPTS} times while it was being opened. "
        "Try again once it is loaded."
    )


def load(dataset: Dataset, job: Job, clock: Clock, *, full: bool = False) -> Loaded:
    """Write what has changed since the last load, and leave its transactions in `pending`."""
    source = dataset.intact_source()
    is_due = job.source.is_due(source.compared_at if source else None)
    loader: Loader = (
        FileLoader(job, dataset, source, clock, full=full)
        if job.source.file
        else TableLoader(job, dataset, full=full or is_due)
    )
    with clock.phase("load"):
        fingerprint = loader.fingerprint()
        if not (source and fingerprint and fingerprint == source.fingerprint):
            try:
                source = _write(dataset, loader, source, fingerprint)
            except ReloadError:
                source = _write(dataset, loader, None, fingerprint)
        return Loaded(dataset.shaped(source.shape), source, loader.findings(), full)


def _write(
    dataset: Dataset, loader: Loader, before: SourceRecord | None, fingerprint: str | None
) -> SourceRecord:
    with loader.open(before) as opened:
        writer = Writer(dataset.shaped(opened.shape), before)
        skipped = opened.write(writer)
    source = writer.close(fingerprint, skipped, opened.unfinished)
    if source != writer.before:
        save_source(dataset.job, source)
    return source
