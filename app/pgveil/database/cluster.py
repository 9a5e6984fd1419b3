"""How a job's tables are created on a Citus cluster. Every statement on their rows is as ever.

A table with the transaction's key is distributed by one of the key's columns, and colocated with
the job's other such tables. Any other is a reference table, of which every node has a copy.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from psycopg import Cursor, errors
from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.database.session import Session
from pgveil.database.statements import Parameters, Statements
from pgveil.errors import InputError
from pgveil.shape import Shape

_TABLE = r"\{(?P<table>[\w.]+)\}"
_CREATE = re.compile(rf"CREATE (?:UNLOGGED )?TABLE {_TABLE}(?: AS\s(?P<query>.*))?", re.DOTALL)
_RETYPE = re.compile(r"ALTER TABLE \{table\} ALTER \{column\} TYPE")
_ANALYZE = re.compile(rf"ANALYZE {_TABLE}")
_LOCAL = "tmp.fetched"  # which can have lines without a key
_ANCHORS = "ledger", "transactions", "tmp_colocated"  # those that last longest come first


class Placement(NamedTuple):
    table: str
    column: str  # by which it is distributed
    declaration: str
    colocation: int


@dataclass(frozen=True)
class Distribution:
    column: str  # of the source
    shards: int
    colocated_with: list[str]  # the tables that are not pgveil's


@dataclass
class Cluster:
    session: Session
    prefix: str  # of the job's tables
    is_used: bool = True  # a job whose key cannot be hashed has ordinary tables
    _source: Placement | None = None  # if it is a table that is distributed by a column of its key
    _is_loaded: bool = False  # by this command

    @classmethod
    def of(cls, session: Session, prefix: str) -> Cluster | None:
        """None if the job has ordinary tables."""
        items = {"items": f"pgveil.{prefix}items"}
        if session.value("cluster.has_citus") and session.value("cluster.is_distributed", items):
            return cls(session, prefix)
        return None

    def prepare(self) -> None:
        """Call it before a transaction, since the reader check has connections of its own."""
        self.session.execute("cluster.share_functions")

    def begin(self) -> None:
        """Call it at the start of each transaction."""
        self.session.execute("cluster.begin")
        for name, value in self.session.execute("cluster.settings").fetchall():
            setting = Identifier(*name.split("."))
            self.session.execute("cluster.set", setting=setting, text=Literal(value))

    def follow(self, shape: Shape, table: str | None) -> None:
        """Place a new job's tables by its source: beside its `table`, if that is distributed."""
        if not any(self._can_hash(column.declaration) for column in shape.key):
            if self.session.value("job.has", {"name": f"pgveil.{self.prefix}items"}):
                raise InputError(
                    "The job's tables are distributed by its key, and Citus cannot hash the key's "
                    "new type or collation. Cast it to its old type in source.query."
                )
            self.is_used = False
        stored = dict(zip(shape.key_names, shape.stored_key, strict=True))
        found = (one for one in self._placements([table] if table else []) if one.column in stored)
        self._source = next((one._replace(column=stored[one.column]) for one in found), None)

    @property
    def has_source(self) -> bool:
        """Whether the source is colocated with the job's tables."""
        return self._source is not None and self._anchors()[0][1:] == self._source[1:]

    def distribution(self, shape: Shape) -> Distribution | None:
        for loaded in self._placements([f"pgveil.{self.prefix}transactions"]):
            column = shape.key_names[shape.stored_key.index(loaded.column)]
            group = self.session.row("cluster.describe", {"colocation": loaded.colocation})
            return Distribution(column, *group)
        return None

    def mark(self, dataset: Statements) -> None:
        """A crash empties the unlogged tables of one node only. This leaves a row on each."""
        dataset.execute("cluster.mark")
        self._is_loaded = True

    def is_intact(self, dataset: Statements) -> bool:
        marker = {"table": dataset.field("marker").as_string()}
        return self._is_loaded or bool(self.session.value("cluster.is_marked", marker))

    def execute_one(
        self,
        dataset: Statements,
        name: str,
        text: str,
        parameters: Parameters | None,
        arguments: Mapping[str, Composable],
    ) -> Cursor[Any]:
        run = partial(
            Statements.execute_one, dataset, name, parameters=parameters, arguments=arguments
        )
        if (created := _CREATE.match(text)) and created["table"] != _LOCAL:
            table, query = created.group("table", "query")
            cursor = run(text + " WITH NO DATA" * bool(query))
            self._place(dataset.field(table))
            return run(f"INSERT INTO {{{table}}} {query}") if query else cursor
        if name == "release.estimate_rows":  # the coordinator has no rows to count
            return self.session.execute("cluster.estimate_rows", parameters)
        if _RETYPE.match(text):
            return self._undistributed(arguments["table"], partial(run, text))
        if analyzed := _ANALYZE.match(text):  # within a transaction, Citus refuses it there
            wanted = {"table": dataset.field(analyzed["table"]).as_string()}
            if self.session.value("cluster.is_on_coordinator", wanted):
                return dataset.connection.cursor()
        # To validate a foreign key later, Citus would join its tables twice, and fail on varchar.
        return run(text.removesuffix(" NOT VALID"))

    def _place(self, table: Composable) -> None:
        given = {"table": table.as_string()}
        keys = dict(self.session.execute("cluster.key_columns", given).fetchall())
        if not keys:
            self.session.execute("cluster.replicate", given)
            return
        alike = (one for one in self._anchors() if keys.get(one.column) == one.declaration)
        hashable = (("none", name) for name in reversed(keys) if self._can_hash(SQL(keys[name])))
        beside, column, *_ = next(chain(alike, hashable))
        self.session.execute("cluster.distribute", given | {"column": column, "beside": beside})

    def _undistributed(self, table: Composable, alter: Callable[[], Cursor[Any]]) -> Cursor[Any]:
        """Citus cannot change the type of the column by which a table is distributed."""
        given = {"table": table.as_string()}
        keys = self.session.execute("cluster.foreign_keys", given).fetchall()
        for name, _ in keys:
            self.session.execute("cluster.drop_key", table=table, constraint=Identifier(name))
        self.session.execute("cluster.undistribute", given)
        cursor = alter()
        self._place(table)
        for _, definition in keys:
            self.session.execute("cluster.add_key", table=table, definition=SQL(definition))
        return cursor

    def _can_hash(self, declaration: Composable) -> bool:
        try:
            with self.session.connection.transaction():
                return bool(self.session.row("cluster.can_hash", declaration=declaration)[0])
        except errors.UndefinedFunction:
            return False

    def _anchors(self) -> list[Placement]:
        """The tables with which a new one may be colocated."""
        own = self._placements([f"pgveil.{self.prefix}{name}" for name in _ANCHORS])
        return own + ([self._source] if self._source else [])

    def _placements(self, tables: list[str]) -> list[Placement]:
        found = self.session.execute("cluster.placements", {"tables": tables})
        return [Placement(*row) for row in found]
