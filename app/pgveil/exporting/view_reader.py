"""The view being exported, and its rows as a stream of bytes."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import sql

from pgveil.database.copying import CopyBlock, copy_blocks
from pgveil.database.statements import Statements, listed


@dataclass(frozen=True)
class Exported:
    rows: int
    guarded_cells: int = 0  # text that a spreadsheet would have run as a formula


class ViewReader(Statements):
    """A view, read inside the caller's transaction."""

    def __init__(
        self,
        connection: psycopg.Connection[Any],
        name: sql.Composable,
        keys: Sequence[str],
        item: str,
        *,
        of_changes: bool = False,
    ) -> None:
        self._removals_first = [reference("change") + sql.SQL(" DESC")] * of_changes
        self.connection, self._name, self.keys, self.item = connection, name, keys, item
        self.execute("export.settings")
        self.columns = self.execute("export.shape").description or []

    def field(self, name: str) -> sql.Composable:
        return self._name if name == "view" else super().field(name)

    def as_text(self, column: str) -> sql.Composable:
        return self.compose("fragment.as_text", column=reference(column))

    def rows(self, cells: Iterable[sql.Composable]) -> Generator[CopyBlock]:
        """CSV of the cells, in an order that depends on nothing but the rows' values."""
        leading = [*self.keys, self.item]
        others = [column.name for column in self.columns if column.name not in leading]
        order = [
            *map(reference, leading),
            *self._removals_first,
            *map(self.as_text, others),
        ]
        return copy_blocks(self, "export.rows", columns=listed(cells), order=listed(order))


def reference(column: str) -> sql.Composable:
    """Qualified, because in ORDER BY a bare name could mean an output column."""
    return sql.Identifier("release", column)


def type_name(column: psycopg.Column) -> str:
    """The catalog's name for a built-in type other than an array, or else nothing."""
    info = psycopg.postgres.types.get(column.type_code)
    return info.name if info and info.oid == column.type_code else ""
