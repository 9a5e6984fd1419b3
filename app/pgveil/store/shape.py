"""The columns of a source, and so of its release."""

import hashlib
from dataclasses import dataclass
from typing import Any

from psycopg.sql import SQL, Composable, Identifier


@dataclass(frozen=True)
class Column:
    """`type` and `collation` are SQL, as PostgreSQL's catalog spells them."""

    name: str
    type: str = "text"
    collation: str | None = '"C"'

    @property
    def declaration(self) -> Composable:
        return SQL(f"{self.type} COLLATE {self.collation}" if self.collation else self.type)

    @property
    def stored_as(self) -> Identifier:
        """A released column's name in pgveil's tables. It changes with the column's type."""
        return Identifier(f"value_{hashlib.sha256(repr(self).encode()).hexdigest()[:12]}")


@dataclass(frozen=True)
class Shape:
    key: tuple[Column, ...]
    item: Column
    columns: tuple[Column, ...] = ()
    positional: bool = False  # the ids count rows of a file, so they shift if it is edited

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Shape":
        key, columns = (tuple(Column(**one) for one in saved[name]) for name in ("key", "columns"))
        return cls(key, Column(**saved["item"]), columns, saved["positional"])

    @property
    def key_names(self) -> list[str]:
        return [column.name for column in self.key]

    @property
    def stored_key(self) -> list[str]:
        return [f"key_{number}" for number in range(1, len(self.key) + 1)]

    def stored_row(self) -> list[tuple[Identifier, Column]]:
        """The key and the item, with their names in pgveil's tables."""
        names = map(Identifier, (*self.stored_key, "item"))
        return list(zip(names, (*self.key, self.item), strict=True))

    def stored(self) -> list[tuple[Identifier, Column]]:
        """The same, followed by the released columns."""
        return self.stored_row() + [(column.stored_as, column) for column in self.columns]


BASKETS = Shape((Column("transaction_id", "bigint", None),), Column("item"), positional=True)
