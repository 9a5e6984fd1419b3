"""`source.changed`: a column by which a night reads only the transactions that were written to."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.catalogue.releases import SourceRecord
from pgveil.database.session import Session
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.job.source import Source
from pgveil.shape import Column
from pgveil.suggest import counted

_TIMES = ("timestamp with time zone", "timestamp without time zone", "date")
_INTEGERS = ("smallint", "integer", "bigint")
_LOOKBACK = timedelta(hours=1)
_RELOADED = 0.9  # so many new keys for each old one may be the old transactions renumbered


@dataclass(frozen=True)
class ChangedColumn:
    dataset: Dataset  # in the source's shape
    source: Source
    column: Column
    database: str  # that has the source

    def __post_init__(self) -> None:
        if self.column.base_type not in (*_TIMES, *_INTEGERS, "numeric", "double precision"):
            raise InputError(
                f'source.changed: "{self.column.name}" is of type {self.column.type}. It must be a '
                "timestamp, a date or a number."
            )
        if self.source.lookback and isinstance(
            self.source.lookback, Decimal if self._is_time else timedelta
        ):
            wanted = 'a time, such as "1 hour"' if self._is_time else "a number"
            raise InputError(f'source.lookback must be {wanted}, as "{self.column.name}" is.')

    def start(self, before: SourceRecord | None) -> Composable | None:
        """The last mark less the lookback. None if there is none for this source."""
        mark = before.mark if before and before.shape == self.dataset.shape else None
        if mark is None or mark["source"] != self._definition:
            return None
        lookback = self.source.lookback or 0
        if self._is_time:
            lookback = _LOOKBACK if self.source.lookback is None else lookback or timedelta()
        given = {"mark": mark["value"], "lookback": lookback}
        kind = SQL("bigint" if self.column.base_type in _INTEGERS else self.column.base_type)
        (start,) = self.dataset.row("changed.start", given, type=kind)
        return Literal(start) + SQL("::") + kind

    def written(self, lines: Composable, start: Composable) -> Composable:
        """The key of each line that is at or past the start."""
        key = self.dataset.field("key")
        return self.dataset.compose("changed.written", columns=key, source_lines=lines, low=start)

    def recent(self, session: Session, lines: Composable, start: Composable) -> Composable:
        """All the lines of each transaction that was written to, as one query."""
        operators = session.equality_operators
        same = (
            SQL("c.{0} {1} s.{0}").format(
                name, SQL(operators.get(c.base_type, "OPERATOR(pg_catalog.=)"))
            )
            for name, c in self.dataset.shape.stored_keys
        )
        return session.compose(
            "changed.recent",
            columns=self.dataset.field("key"),
            source_lines=lines,
            key_table=self.written(lines, start),
            conditions=SQL(" AND ").join(same),
        )

    def is_reloaded(self, lines: Composable, before: SourceRecord) -> bool:
        """Also notes which transactions these are."""
        (unknown,) = self.dataset.row("changed.note_keys", source_lines=lines)
        return bool(unknown >= _RELOADED * before.transactions)

    def noted_lines(self, lines: Composable) -> Composable:
        """A copy of all the lines of the noted transactions."""
        self.dataset.execute("changed.read_noted", source_lines=lines)
        return self.dataset.field("tmp.recent")

    def mark(self, lines: Composable, before: SourceRecord | None) -> dict[str, str] | None:
        """`before` counts only if the lines are not all."""
        last = before.mark["value"] if before and before.mark else None
        statement = "changed.latest_time" if self._is_time else "changed.latest_number"
        fields = {"source_lines": lines, "type": SQL(self.column.base_type)}
        (value,) = self.dataset.row(statement, {"mark": last}, **fields)
        return None if value is None else {"value": value, "source": self._definition}

    def missed(self, lines: Composable, start: Composable) -> Iterator[str]:
        """After a full comparison."""
        gone, others = self.dataset.row("changed.missed", source_lines=lines, low=start)
        if gone or others:
            yield (
                f"The full comparison found {counted(gone + others, 'transaction')} that "
                f'"{self.column.name}" had missed: {gone:,} left the source, and {others:,} came '
                "or changed. That is normal where lines are deleted. If none were, check that "
                "every write sets the column, and that source.lookback covers your longest "
                "database transaction."
            )

    def missing_indexes(self, session: Session) -> Iterator[str]:
        """Of a view or a query, the tables that it has read must have them."""
        keys = [column.name for column in self.dataset.shape.key]
        for names in ([self.column.name], keys):
            for table, name in session.execute("changed.unindexed", {"names": names}):
                index = f"CREATE INDEX ON {table} ({Identifier(name).as_string()})"
                yield f'"{name}" has no index, so every night still reads all of {table}: {index}.'

    @property
    def _is_time(self) -> bool:
        return self.column.base_type in _TIMES

    @property
    def _definition(self) -> str:
        source = self.source
        parts = source.table, source.query, source.ignore, self.column.as_json(), self.database
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
