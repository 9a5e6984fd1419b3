"""A view of the sanitized rows, and who may select from it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from psycopg import Connection, errors
from psycopg.sql import SQL, Composable, Identifier

from pgveil.catalogue.releases import ViewRecord, is_anothers_view, published_views, save_view
from pgveil.database.statements import Statements, listed
from pgveil.dataset.dataset import Dataset
from pgveil.errors import DatabaseError, InputError
from pgveil.slice import Slice


@dataclass(frozen=True)
class View(Statements):
    """Runs the statements that name {view}. A data set can have several views."""

    dataset: Dataset
    name: str
    slice: Slice | None = None

    @classmethod
    def of(cls, dataset: Dataset, name: str, part: Slice | None) -> View:
        return cls(dataset.sliced(part) if part else dataset, name, part)

    @property
    def columns(self) -> Composable:
        stored = self.dataset.shape.stored
        return listed(SQL("{} AS {}").format(name, Identifier(c.name)) for name, c in stored)

    def parts(self) -> list[View]:
        return [self]

    @property
    def connection(self) -> Connection[Any]:  # type: ignore[override]
        return self.dataset.connection

    def field(self, name: str) -> Composable:
        return Identifier("released", self.name) if name == "view" else self.dataset.field(name)

    def full_name(self) -> str:
        """As a user would type it in SQL."""
        return str(self.value("view.name", {"name": self.name}))

    def definition(self) -> str | None:
        """None if nothing has the view's name."""
        return next(iter(self.column("view.definition", {"name": self.name})), None)

    def record(self) -> ViewRecord | None:
        """The view as the last run left it."""
        return published_views(self.dataset.job).get(self.name)

    def is_edited(self) -> bool:
        record = self.record()
        return record is not None and record.definition != self.definition()

    def check_name_is_free(self) -> None:
        if is_anothers_view(self.dataset.job, self.name):
            raise InputError(f"{self.full_name()} is another job's view. Choose another name.")
        if self.record() is None and self.definition() is not None:
            raise InputError(
                f"{self.full_name()} exists, and this database has no ledger for it. If pgveil "
                "made it, restore the schema pgveil from a backup. If not, choose another name."
            )

    def define(self) -> None:
        """Create the view or bring it in line with the shape. A new one is open to nobody."""
        if self.definition() is not None:
            with suppress(errors.InvalidTableDefinition), self.connection.transaction():
                self.execute("view.define", columns=self.columns)
                return
            self.execute("view.drop")  # in place, it can only gain columns
        self.execute("view.define", columns=self.columns)
        for role in self._grantees():  # default privileges would open it to others' readers
            self.execute("view.revoke", role=Identifier(role))

    def readers(self) -> set[str]:
        """Whoever can select from the view, by the job's grant or by hand."""
        return {role for role, selects in self._grantees().items() if selects}

    def granted_by_hand(self) -> set[str]:
        record = self.record()
        return self.readers().difference(record.readers if record else ())

    def open_to(self, roles: Sequence[str], granted_by_hand: set[str]) -> None:
        if self.definition() is None:
            self.define()
        current, wanted = self.readers(), granted_by_hand.union(roles)
        for role in current - wanted:
            self.execute("view.revoke", role=Identifier(role))
        for role in wanted - current:
            self.execute("view.grant", role=Identifier(role))
        for role in roles:
            self._open_schema(role)
        record = ViewRecord(self.name, self.definition() or "", list(roles), self.slice)
        save_view(self.dataset.job, record)

    def _open_schema(self, role: str) -> None:
        if self.value("view.can_use_schema", {"role": role}):
            return
        self.execute("catalogue.lock_schemas")  # two grants at once on one schema collide
        self.execute("view.grant_schema", role=Identifier(role))
        if not self.value("view.can_use_schema", {"role": role}):
            raise DatabaseError(
                f'The job\'s role cannot let "{role}" into the schema released. Ask its owner to '
                f"GRANT USAGE ON SCHEMA released TO {Identifier(role).as_string()}."
            )

    def _grantees(self) -> dict[str, bool]:
        return dict(self.execute("view.grantees", {"name": self.name}).fetchall())


def views_of(dataset: Dataset) -> list[View]:
    """Those that the last run left."""
    return [View.of(dataset, one.name, one.slice) for one in published_views(dataset.job).values()]
