"""What every kind of source offers to the load."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from pgveil.catalogue.releases import SourceRecord
from pgveil.shape import Shape
from pgveil.sources.writer import Writer


@dataclass(frozen=True)
class OpenSource:
    shape: Shape
    write: Callable[[Writer], int]  # writes what has changed, and returns the lines that it skips
    unfinished: bool = False  # the last basket of a file may be half written


@dataclass(frozen=True)
class Origin:
    """A table or a file that the source's rows come from."""

    name: str
    filtered: bool = False  # row-level security applies to the job's role


@dataclass(frozen=True)
class Findings:
    """What a load has learnt of the source, beside its lines."""

    origins: list[Origin]
    warnings: list[str] = field(default_factory=list)
    bypasses: list[str] = field(default_factory=list)  # how a reader could get at it


class Loader(Protocol):
    def fingerprint(self) -> str | None:
        """While it stays the same, the source is not opened. None if there is no quick way."""

    def open(self, before: SourceRecord | None) -> AbstractContextManager[OpenSource]: ...

    def findings(self) -> Findings:
        """Asked after the load."""


class SnapshotTooOldError(Exception):
    """A source table was refilled after the snapshot was taken, which cannot see its rows."""


class ReloadError(Exception):
    """The source no longer starts with what is loaded, so all of it must be loaded anew."""
