"""The jobs that a database knows."""

import secrets
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from pgveil.catalogue import migrate
from pgveil.catalogue.schema import jobs, releases
from pgveil.database.cluster import Cluster
from pgveil.database.session import Session
from pgveil.errors import DatabaseError
from pgveil.suggest import nearest

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

SCHEMA_VERSION = 2
"""The version of a job's own tables that this pgveil writes. See dataset/migrate.py."""


@dataclass(frozen=True)
class StoredJob:
    """A row of pgveil.jobs, and the way to the job's rows in the catalogue's other tables."""

    session: Session
    id: int
    name: str
    secret: bytes = field(repr=False)

    @property
    def prefix(self) -> str:
        """Of the names of its own tables."""
        return f"job_{self.id}_"

    @property
    def cluster(self) -> Cluster | None:
        return self._cluster if self._cluster and self._cluster.is_used else None

    @cached_property
    def _cluster(self) -> Cluster | None:
        return Cluster.of(self.session, self.prefix)

    def select(self, table: sa.Table, *columns: Any) -> sa.Select[Any]:
        return sa.select(*columns or table.c).where(table.c.job_id == self.id)

    def records[Record: DataclassInstance](
        self, kind: type[Record], query: sa.Select[Any]
    ) -> list[Record]:
        """Each field of the record comes from the query's column of that name."""
        rows = self.session.core(query).mappings()
        return [kind(**{one.name: row[one.name] for one in fields(kind)}) for row in rows]

    def insert(self, table: sa.Table, /, **values: object) -> sa.CursorResult[Any]:
        return self.session.core(table.insert().values(job_id=self.id, **values))

    def update(self, table: sa.Table, /, *where: Any, **values: object) -> None:
        self.session.core(table.update().where(table.c.job_id == self.id, *where).values(values))

    def delete(self, table: sa.Table, *where: Any) -> None:
        self.session.core(table.delete().where(table.c.job_id == self.id, *where))

    def schema_version(self) -> int:
        return int(self.session.core(sa.select(jobs.c.layout).filter_by(id=self.id)).scalar_one())

    def save_schema_version(self, version: int) -> None:
        self.session.core(jobs.update().filter_by(id=self.id).values(layout=version))

    def forget(self) -> None:
        self.delete(releases)
        self.session.core(jobs.delete().filter_by(id=self.id))


def find(session: Session, name: str | None = None) -> list[StoredJob]:
    """The named job, or all jobs. A database that pgveil has not used stays untouched."""
    if migrate.revision(session) is None:
        return []
    migrate.upgrade(session)
    query = sa.select(jobs).order_by(jobs.c.name)
    rows = session.core(query if name is None else query.filter_by(name=name)).all()
    if newer := [row.name for row in rows if row.layout > SCHEMA_VERSION]:
        raise DatabaseError(
            f'The tables of the job "{newer[0]}" were made by a newer pgveil. Upgrade pgveil.'
        )
    return [StoredJob(session, row.id, row.name, row.secret) for row in rows]


def nearest_name(session: Session, name: str) -> str:
    """A sentence that offers the job with the closest name; empty if none is close."""
    return nearest(name, (job.name for job in find(session)))


def register(session: Session, name: str) -> StoredJob:
    if found := find(session, name):
        return found[0]
    migrate.upgrade(session)
    job = insert(jobs).values(name=name, secret=secrets.token_bytes(32), layout=SCHEMA_VERSION)
    session.core(job.on_conflict_do_nothing())
    return find(session, name)[0]
