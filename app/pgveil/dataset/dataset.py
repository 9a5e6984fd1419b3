"""A job's data set: its loaded source, its lookups, its ledger, and the sanitized rows."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import psycopg
from psycopg import Cursor
from psycopg.sql import Composable, Identifier, Literal

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.releases import SourceRecord, last_release, loaded_source
from pgveil.database.cluster import Cluster
from pgveil.database.statements import Parameters, Statements, listed
from pgveil.dataset import edits, fields
from pgveil.shape import BASKETS, Column, Shape
from pgveil.slice import Slice


@dataclass(frozen=True)
class Dataset(Statements):
    """Runs statements on one job's tables, as they are when the source has this shape."""

    job: StoredJob
    shape: Shape = BASKETS
    release: str = "release"  # the table that {release} stands for

    @property
    def connection(self) -> psycopg.Connection[Any]:  # type: ignore[override]
        return self.job.session.connection

    @property
    def changes(self) -> str:
        """The table that logs the changes of that one."""
        return self.release.replace("release", "changes")

    @property
    def cluster(self) -> Cluster | None:
        return self.job.cluster

    def execute_one(
        self,
        name: str,
        text: str,
        parameters: Parameters | None,
        arguments: Mapping[str, Composable],
    ) -> Cursor[Any]:
        if self.cluster:
            return self.cluster.execute_one(self, name, text, parameters, arguments)
        return super().execute_one(name, text, parameters, arguments)

    def shaped(self, shape: Shape) -> Dataset:
        return replace(self, shape=shape)

    def sliced(self, part: Slice) -> Dataset:
        """With a partner's slice in the place of the release."""
        return replace(self, shape=part.shape, release=part.table)

    def equals(self, column: Column) -> Composable:
        return fields.equals(column, self.job.session.equality_operators)

    def table(self, name: str) -> Identifier:
        return Identifier("pgveil", self.job.prefix + name)

    def field(self, name: str) -> Composable:
        kind, _, own = name.partition(".")
        operators = self.job.session.equality_operators
        if " of " in name:
            table, keys = name.split(" of ")
            of_keys = self.compose(keys) if keys.startswith("fragment.") else self.field(keys)
            return self.compose("fragment.rows_of_keys", table=self.field(table), key_table=of_keys)
        if name in ("release", "changes"):
            return self.table(getattr(self, name))
        if name in fields.TABLES or (kind == "tmp" and own in fields.SCRATCH_TABLES):
            return self.table(name.replace(".", "_"))
        if name == "lines_or_rows":
            return self.table("lines" if self.shape.columns else "transaction_items")
        if kind == "index" and own in fields.INDEXES:
            return Identifier(self.job.prefix + own.replace("release", self.release))
        if name == "job":
            return Literal(self.job.id)
        if name == "key_ignores_case":
            loose, key = self.job.session.nondeterministic_collations, self.shape.key
            return Literal(any(c.type.endswith(".citext") or c.collation in loose for c in key))
        if name == "item_equals":
            return self.equals(self.shape.item)
        if name in fields.COLUMNS:
            return fields.COLUMNS[name](self.shape)
        return fields.key_field(name, self.shape, operators) or super().field(name)

    @contextmanager
    def transaction(self, *, start_over: bool = False, keep: bool = True) -> Iterator[None]:
        """One snapshot, all or nothing. It leaves no scratch table or open table, and vacuums."""
        cluster = self.cluster  # now, since no query may come between BEGIN and SET TRANSACTION
        if cluster:
            cluster.prepare()
        with self.connection.transaction(force_rollback=not keep):
            self.execute("session.one_snapshot")
            last = last_release(self.job)
            if last and last.time_zone and not start_over:  # or a key like at::date would shift
                self.execute("session.set_time_zone", {"zone": last.time_zone})
            if cluster:
                cluster.begin()
            self.drop("tmp_")  # a first run that failed may have left some
            if last:
                edits.absorb(self, last)
            yield
            self.drop("tmp_")
            self.execute("job.make_private")
            wanted = {"prefix": self.job.prefix, "all": bool(cluster)}
            dead = self.column("job.tables_with_dead_rows", wanted)
        with suppress(psycopg.Error):  # the work is committed, and autovacuum can do this later
            self.vacuum(name.removeprefix(self.job.prefix) for name in dead)

    @property
    def can_join_source(self) -> bool:
        """Whether a source table in this database is on the same nodes as the job's tables."""
        return self.cluster is None or self.cluster.has_source

    def colocated(self, lines: Composable, columns: Composable) -> Composable:
        """Lines that can be joined to the job's tables where those are."""
        if self.cluster is None:
            return lines
        self.execute("cluster.colocate", columns=columns, source_lines=lines)
        return self.field("tmp.colocated")

    def intact_source(self) -> SourceRecord | None:
        """The last load, unless a crash or a failover has emptied its unlogged tables."""
        source = loaded_source(self.job)
        if source is None or (self.cluster and not self.cluster.is_intact(self)):
            return None
        return source if self.value("load.has_rows") else None

    def has(self, *relations: str) -> bool:
        return all(self.value("job.has", {"name": self.table(r).as_string()}) for r in relations)

    def create_derived_tables(self) -> None:
        """Those that start empty beside a loaded source, and that later loads and runs fill."""
        for statement in ("files.create", "waiting.create", "lookup.create", "recount.create"):
            self.execute(statement)

    def drop(self, prefix: str, *, exactly: bool = False) -> None:
        """Drop those of the job's tables and views whose names start with a prefix."""
        found = self.execute("job.relations", {"prefix": self.job.prefix + prefix}).fetchall()
        found = [one for one in found if not exactly or one[0] == self.job.prefix + prefix]
        for statement, views in (("job.drop_views", True), ("job.drop_tables", False)):
            if names := [Identifier("pgveil", name) for name, view in found if view == views]:
                self.execute(statement, tables=listed(names))

    def vacuum(self, tables: Iterable[str], *, thoroughly: bool = False) -> None:
        if names := list(map(self.table, tables)):
            self.execute("job.vacuum_indexes" if thoroughly else "job.vacuum", tables=listed(names))
