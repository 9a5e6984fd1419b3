"""The columns of a source, and so of its release."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from psycopg.sql import SQL, Composable, Identifier

# Two values of these types are equal only if their text is.
_EXACT_TYPES = ("text", "character varying", "bpchar", "smallint", "integer", "bigint", "uuid")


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
        return Identifier(self.stored_name)

    @property
    def stored_name(self) -> str:
        """A released column's name in pgveil's tables. It changes with the column's type."""
        # Live tables have these names, so this text must never change.
        text = f"Column(name={self.name!r}, type={self.type!r}, collation={self.collation!r})"
        return f"value_{hashlib.sha256(text.encode()).hexdigest()[:12]}"

    @property
    def base_type(self) -> str:
        """The type without a length or a precision."""
        plain = re.sub(r"\([-\d,]+\)", "", self.type)
        return "bpchar" if plain == "character" else plain

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Column:
        return cls(saved["name"], saved["type"], saved["collation"])

    def as_json(self) -> dict[str, Any]:
        return {"name": self.name, "type": self.type, "collation": self.collation}


@dataclass(frozen=True)
class Shape:
    key: tuple[Column, ...]
    item: Column
    columns: tuple[Column, ...] = ()
    positional: bool = False  # the ids count rows of a file, so they shift if it is edited
    item_collation: str | None = None  # the source's, if it calls different texts equal

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Shape:
        key, columns = (tuple(map(Column.from_json, saved[name])) for name in ("key", "columns"))
        item = Column.from_json(saved["item"])
        return cls(key, item, columns, saved["positional"], saved.get("item_collation"))

    def as_json(self) -> dict[str, Any]:
        return {
            "key": [column.as_json() for column in self.key],
            "item": self.item.as_json(),
            "columns": [column.as_json() for column in self.columns],
            "positional": self.positional,
            "item_collation": self.item_collation,
        }

    @property
    def has_equal_spellings(self) -> bool:
        """Whether SQL can call two items equal whose text differs, as it does 1.5 and 1.50."""
        return bool(self.item_collation) or self.item.base_type not in _EXACT_TYPES

    @property
    def key_names(self) -> list[str]:
        return [column.name for column in self.key]

    @property
    def stored_key(self) -> list[str]:
        return [f"key_{number}" for number in range(1, len(self.key) + 1)]

    @property
    def row_declarations(self) -> list[Composable]:
        return [column.declaration for column in (*self.key, self.item)]

    @property
    def stored_keys(self) -> list[tuple[Identifier, Column]]:
        """The key's columns, with their names in pgveil's tables."""
        return list(zip(map(Identifier, self.stored_key), self.key, strict=True))

    @property
    def stored_row(self) -> list[tuple[Identifier, Column]]:
        return [*self.stored_keys, (Identifier("item"), self.item)]

    @property
    def stored_values(self) -> list[tuple[Identifier, Column]]:
        return [(column.stored_as, column) for column in self.columns]

    @property
    def stored(self) -> list[tuple[Identifier, Column]]:
        return self.stored_row + self.stored_values


BASKETS = Shape((Column("transaction_id", "bigint", None),), Column("item"), positional=True)
