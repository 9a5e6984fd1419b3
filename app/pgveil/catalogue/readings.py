"""What the catalogue remembers of how a job reads its file."""

from dataclasses import dataclass
from typing import Any

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.schema import readings


@dataclass(frozen=True)
class ReadingRecord:
    given: dict[str, Any]  # the keys that the job had when the others were settled, if they are
    settled: dict[str, Any]
    inherited: bool  # the job was published before readings were stored


def stored_reading(job: StoredJob) -> ReadingRecord | None:
    return next(iter(job.records(ReadingRecord, job.select(readings))), None)


def save_reading(job: StoredJob, reading: ReadingRecord) -> None:
    job.delete(readings)
    job.insert(readings, **vars(reading))
