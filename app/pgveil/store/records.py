"""What the catalogue remembers of a job's source and release."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

from pgveil.store.shape import Shape
from pgveil.store.workspace import Workspace


@dataclass(frozen=True)
class Loaded:
    shape: Shape
    fingerprint: str | None  # of a file's bytes and of how the job reads them
    digest: Decimal  # of the content, however it was written
    transactions: int
    items: int
    rows: int
    skipped: int
    unfinished_digest: int | None  # of the last basket, if no line break ends it


@dataclass(frozen=True)
class Published:
    run: int
    shape: Shape
    source_digest: Decimal
    source_transactions: int
    ledger_size: int
    stale: bool
    view_definition: str
    readers: list[str]
    effect: dict[str, Any] = field(repr=False)
    policy_hash: str
    published_at: datetime
    phases: dict[str, float]
    counts: dict[str, int]
    unfinished_digest: int | None
    job_file: str | None  # None, like the time zone, for a release of pgveil 0.1.0
    time_zone: str | None


def loaded(workspace: Workspace) -> Loaded | None:
    row = workspace.execute("catalogue.source").fetchone()
    return row and Loaded(Shape.from_json(row[0]), *row[1:])


def published(workspace: Workspace) -> Published | None:
    row = workspace.execute("catalogue.release").fetchone()
    return row and Published(row[0], Shape.from_json(row[1]), *row[2:])
