"""A table or query as a source. It is read inside the server and never written to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import psycopg
from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.database.statements import listed
from pgveil.errors import InputError
from pgveil.job.model import Job
from pgveil.store.shape import Column, Shape
from pgveil.store.workspace import Workspace
from pgveil.suggest import nearest


@dataclass(frozen=True)
class Relation:
    name: Identifier
    stored: bool  # a table, which reads the same each time within one snapshot
    columns: dict[str, Column]
    textual: frozenset[str]  # the columns that can be blank


def describe_source(workspace: Workspace, job: Job) -> tuple[Relation, Shape]:
    source = job.source
    relation = open_relation(workspace, source.table, source.query)
    key = _pick(relation, "source.transaction", source.transaction)
    (item,) = _pick(relation, "source.item", [source.item or ""])
    columns = _pick(relation, "release.columns", job.release.columns)
    if len({*key, item, *columns}) < len(key) + 1 + len(columns):
        raise InputError(
            "A column is named twice among source.transaction, source.item and release.columns. "
            "Name each once: the key and the item are always released."
        )
    for column in (*key, item):
        _check_sortable(workspace, relation, column)
    # Items are equal only byte for byte, and "C" is also the quickest order to index.
    return relation, Shape(key, replace(item, collation='"C"') if item.collation else item, columns)


def open_relation(workspace: Workspace, table: str | None, query: str | None) -> Relation:
    if table is None:
        try:
            workspace.execute("source.define_query", query=SQL(query or ""))
        except psycopg.errors.InsufficientPrivilege:
            raise
        except (psycopg.ProgrammingError, psycopg.NotSupportedError, psycopg.DataError) as error:
            raise InputError(
                f"source.query must be one SELECT that runs: {error.diag.message_primary}."
            ) from None
        table = workspace.table("tmp_query").as_string()
    oid, schema, name, stored = find_relation(workspace, table)
    rows = workspace.execute("source.columns", {"relation": oid}).fetchall()
    columns = {name: Column(name, kind, collation) for name, kind, collation, _ in rows}
    textual = frozenset(name for name, _, _, is_text in rows if is_text)
    return Relation(Identifier(schema, name), stored, columns, textual)


def read_relation(workspace: Workspace, relation: Relation) -> Composable:
    """All lines, under the column names of pgveil's tables."""
    named = [(Identifier(column.name), stored) for stored, column in workspace.shape.stored()]
    columns = listed(SQL("{} AS {}").format(*pair) for pair in named)
    lines = workspace.compose("source.renamed", columns=columns, relation=relation.name)
    if relation.stored:
        return lines
    workspace.execute("source.create_result", lines=lines)
    try:
        with workspace.connection.transaction():
            workspace.execute("session.read_only")
            workspace.execute("source.fill_result", lines=lines)
    except (psycopg.DataError, psycopg.errors.ReadOnlySqlTransaction) as error:
        fault = "The source's query or view fails, or tries to write"
        raise InputError(
            f"{fault} ({type(error).__name__}). Try it in `pgveil sql`.",
            named=f"{fault}: {error.diag.message_primary}.",
        ) from None
    return workspace.compose("source.result")


def usable(
    workspace: Workspace, relation: Relation, lines: Composable, ignore: Sequence[str]
) -> Composable:
    """The lines that have a key and an item."""
    conditions = [
        workspace.compose(
            "source.not_blank" if column.name in relation.textual else "source.not_null",
            column=stored,
        )
        for stored, column in workspace.shape.stored_row()
    ]
    if ignore:
        items = listed(map(Literal, ignore))
        conditions.append(workspace.compose("source.not_ignored", items=items))
    return workspace.compose("source.incoming", lines=lines, usable=SQL(" AND ").join(conditions))


def find_relation(workspace: Workspace, name: str) -> tuple[int, str, str, bool]:
    """A relation by its name as SQL would read it, or exactly as it is spelt."""
    try:
        with workspace.connection.transaction():
            (oid,) = workspace.row("source.as_sql_reads", {"name": name})
    except psycopg.errors.InsufficientPrivilege:
        raise
    except (psycopg.ProgrammingError, psycopg.NotSupportedError):  # not a name in SQL's syntax
        oid = None
    found = workspace.execute("source.find", {"name": name, "oid": oid}).fetchall()
    if len(found) > 1:
        raise InputError(f'Two tables answer to {name}. Write it as SQL would: \'"a"."B"\'.')
    if not found:
        known = [known for (known,) in workspace.execute("source.relations")]
        advice = nearest(name, known) or "Check the name, its schema and the database."
        raise InputError(f"There is no table or view {name}. {advice}")
    return tuple(found[0])


def _check_sortable(workspace: Workspace, relation: Relation, column: Column) -> None:
    name = Identifier(column.name)
    try:
        workspace.execute("source.check_sortable", relation=relation.name, column=name)
    except psycopg.errors.UndefinedFunction:
        raise InputError(
            f'The column "{column.name}" is of type {column.type}, which cannot be a key or an '
            "item. Cast it to text in source.query."
        ) from None


def _pick(relation: Relation, place: str, names: Sequence[str]) -> tuple[Column, ...]:
    picked = []
    for name in names:
        alike = [
            known
            for known in relation.columns
            if known.lower() == name.lower() or Identifier(known).as_string() == name
        ]
        if name not in alike and len(alike) != 1:
            advice = nearest(name, relation.columns) or f"It has {', '.join(relation.columns)}."
            raise InputError(f'{place}: the source has no column "{name}". {advice}')
        picked.append(relation.columns[name if name in alike else alike[0]])
    return tuple(picked)
