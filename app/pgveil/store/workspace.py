"""One job's corner of the database, and the names that its statements may use."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from psycopg import Connection, Cursor
from psycopg.sql import SQL, Composable, Composed, Identifier, Literal

from pgveil.database import statements
from pgveil.database.statements import listed
from pgveil.store.shape import BASKETS, Column, Shape

_FRAGMENTS = {
    "content": "ledger.content",
    "has_left": "ledger.has_left",
    "is_locked": "catalogue.is_locked",
    "key_digest": "ledger.key_digest",
    "of_job": "policy.of_job",
    "lineage": "source.lineage",
}


@dataclass
class Workspace:
    """Runs statements from sql/ for a job. sql/README.md lists the {fields} that it fills."""

    connection: Connection[Any]
    id: int
    name: str
    secret: bytes = field(repr=False)
    operators: Mapping[str, str] = field(default_factory=dict)  # by type, where = will not do
    shape: Shape = BASKETS
    worn: set[str] = field(default_factory=set)  # tables that have dead rows once this commits

    @property
    def view(self) -> Identifier:
        return Identifier("released", self.name)

    def table(self, name: str) -> Identifier:
        return Identifier("pgveil", f"job_{self.id}_{name}")

    def execute(
        self, name: str, parameters: statements.Parameters | None = None, **fields: Composable
    ) -> Cursor[Any]:
        return statements.execute(self.connection, name, parameters, self._field, **fields)

    def row(
        self, name: str, parameters: statements.Parameters | None = None, **fields: Composable
    ) -> tuple[Any, ...]:
        (row,) = self.execute(name, parameters, **fields).fetchall()
        return tuple(row)

    def compose(self, name: str, **fields: Composable) -> Composed:
        return statements.compose(
            statements.template(name), lambda key: fields.get(key) or self._field(key)
        )

    def within(self, table: str, keys: str | None) -> Composable:
        """A table's rows for the transactions in another table; all its rows for None."""
        if keys is None:
            return self._field(table)
        return self.compose("load.within", table=self._field(table), keys=self._field(keys))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One snapshot, all or nothing. Its scratch tables do not outlive it."""
        with self.connection.transaction():
            self.execute("session.one_snapshot")
            yield
            self.drop("tmp_")
            self.execute("catalogue.make_private")

    @contextmanager
    def as_user(self) -> Iterator[None]:
        """A savepoint in which names and literals mean what they do in the user's own psql."""
        with self.connection.transaction():
            self.execute("session.unpin")
            yield
            self.execute("session.pin")

    def has(self, relation: str) -> bool:
        return bool(self.row("catalogue.has", {"name": self.table(relation).as_string()})[0])

    def drop(self, prefix: str) -> None:
        """Drop those of the job's tables and views whose names start with a prefix."""
        wanted = {"prefix": f"job_{self.id}_{prefix}"}
        found = self.execute("catalogue.relations", wanted).fetchall()
        for statement, views in (("catalogue.drop_views", True), ("catalogue.drop_tables", False)):
            if names := [Identifier("pgveil", name) for name, view in found if view == views]:
                self.execute(statement, names=listed(names))

    def vacuum(self) -> None:
        if self.worn:
            self.execute("catalogue.vacuum", names=listed(map(self.table, sorted(self.worn))))
            self.worn.clear()

    def _field(self, name: str) -> Composable:
        shape = self.shape
        if name in _FRAGMENTS:
            return self.compose(_FRAGMENTS[name])
        match name.replace(" ", ".").split("."):
            case [one, "key", "=", other, "key"]:
                return SQL(" AND ").join(
                    SQL(" ").join([Identifier(one, c), self._equals(column), Identifier(other, c)])
                    for c, column in zip(shape.stored_key, shape.key, strict=True)
                )
            case [one, "key", "or", other, "key"]:
                either = SQL("coalesce({}, {}) AS {}")
                return listed(
                    either.format(Identifier(one, c), Identifier(other, c), Identifier(c))
                    for c in shape.stored_key
                )
            case ["key_list"]:
                return Literal(", ".join(shape.stored_key))
            case ["key_texts"]:
                return listed(_as_text(*pair) for pair in shape.stored_row()[:-1])
            case ["item_equals"]:
                return self._equals(shape.item)
            case ["item_as_spelt"]:
                return SQL('item::text COLLATE "C"' if shape.has_equal_spellings else "item")
            case ["item_as_compared"]:
                return Column("", shape.item.base_type, shape.item_collation).declaration
            case ["job"]:
                return Literal(self.id)
            case ["view"]:
                return self.view
            case [*alias, "key"]:
                return listed(Identifier(*alias, column) for column in shape.stored_key)
            case ["key_columns"]:
                key = _declarations(shape)[: len(shape.key)]
                return listed(column + SQL(" NOT NULL") for column in key)
            case ["item_type"]:
                return SQL(shape.item.type)
            case ["item_declaration"]:
                return shape.item.declaration
            case ["and_values"]:
                return trailing(column.stored_as for column in shape.columns)
            case ["and_texts"]:
                return trailing(column.stored_as + SQL("::text") for column in shape.columns)
            case ["and_value_columns"]:
                return trailing(_declarations(shape)[len(shape.key) + 1 :])
            case ["line_hash"]:
                return self.compose("load.line_hash" if shape.columns else "load.item_hash")
            case ["lines"] if not shape.columns:
                return self.table("transaction_items")
            case ["constraint", constraint]:
                return Identifier(f"job_{self.id}_{constraint}")
            case parts:
                return self.table("_".join(parts))

    def _equals(self, column: Column) -> Composable:
        return SQL(self.operators.get(column.base_type, "="))


def _as_text(name: Identifier, column: Column) -> Composable:
    """One text for all the spellings of a key. Digests of it are stored, so it must not change."""
    if column.base_type == "numeric":
        return SQL("trim_scale({})::text").format(name)
    if column.base_type.endswith(".citext"):
        return SQL("lower({}::text)").format(name)
    return SQL("{}::text").format(name)


def trailing(parts: Iterable[Composable]) -> Composed:
    """The rest of a list, which may be nothing: each part with a comma before it."""
    return Composed([SQL(", ") + part for part in parts])


def _declarations(shape: Shape) -> list[Composed]:
    return [SQL("{} {}").format(name, column.declaration) for name, column in shape.stored()]
