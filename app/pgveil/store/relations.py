"""A table or query as a source. It is read inside the server and never written to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import psycopg
from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.database.statements import listed
from pgveil.errors import GuaranteeError, InputError
from pgveil.job.model import Job
from pgveil.store.shape import Column, Shape
from pgveil.store.workspace import Workspace
from pgveil.suggest import nearest


class SourceRewrittenError(Exception):
    """A source table was refilled after the snapshot was taken, which cannot see its rows."""


@dataclass(frozen=True)
class Relation:
    oid: int
    name: Identifier
    stored: bool  # a table, which reads the same each time within one snapshot
    columns: dict[str, Column]
    textual: frozenset[str]  # the columns that can be blank
    nondeterministic: frozenset[str]  # those whose collation calls different texts equal


def describe_source(workspace: Workspace, job: Job) -> tuple[Relation, Shape]:
    source = job.source
    relation = open_relation(workspace, source.table, source.query)
    _refuse_planted(workspace, relation, job.release.grant)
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
    collation = item.collation if item.name in relation.nondeterministic else None
    # The release has one spelling of each item, so it can use "C", the quickest order to index.
    item = replace(item, collation='"C"') if item.collation else item
    return relation, Shape(key, item, columns, item_collation=collation)


def open_relation(workspace: Workspace, table: str | None, query: str | None) -> Relation:
    if table is None:
        try:
            with workspace.as_user():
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
    columns = {name: Column(name, kind, collation) for name, kind, collation, *_ in rows}
    textual = frozenset(name for name, _, _, is_text, _ in rows if is_text)
    nondeterministic = frozenset(name for name, *_, loose in rows if loose)
    return Relation(oid, Identifier(schema, name), stored, columns, textual, nondeterministic)


def read_relation(workspace: Workspace, relation: Relation) -> Composable:
    """All lines, under the column names of pgveil's tables."""
    named = [(Identifier(column.name), stored) for stored, column in workspace.shape.stored()]
    columns = listed(SQL("{} AS {}").format(*pair) for pair in named)
    lines: Composable = workspace.compose("source.renamed", columns=columns, relation=relation.name)
    if not relation.stored:
        lines = _run_once(workspace, lines)
    if workspace.row("source.was_rewritten")[0]:  # by now, all its tables are locked
        raise SourceRewrittenError
    return lines


def _run_once(workspace: Workspace, lines: Composable) -> Composable:
    workspace.execute("source.create_result", lines=lines)
    try:
        with workspace.as_user():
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
    incoming = workspace.compose(
        "source.incoming", lines=lines, usable=SQL(" AND ").join(conditions)
    )
    if not workspace.shape.has_equal_spellings:
        return incoming
    workspace.execute("source.find_leaders", incoming=incoming)
    return workspace.compose("source.with_leaders", incoming=incoming)


def find_relation(workspace: Workspace, name: str) -> tuple[int, str, str, bool]:
    """A relation by its name as SQL would read it, or exactly as it is spelt."""
    oids = [_resolve(workspace, text) for text in (name, Identifier(name).as_string())]
    wanted = {"name": name, "oids": list(filter(None, oids))}
    found = workspace.execute("source.find", wanted).fetchall()
    if len(found) > 1:
        raise InputError(f'Two tables answer to {name}. Write it as SQL would: \'"a"."B"\'.')
    if not found:
        known = spell(workspace, [oid for (oid,) in workspace.execute("source.relations")])
        advice = nearest(name, known) or "Check the name, its schema and the database."
        raise InputError(f"There is no table or view {name}. {advice}")
    return tuple(found[0])


def spell(workspace: Workspace, relations: list[int]) -> list[str]:
    """Their names as the user would write them."""
    with workspace.as_user():
        return [name for (name,) in workspace.execute("source.spell", {"relations": relations})]


def _resolve(workspace: Workspace, name: str) -> int | None:
    try:
        with workspace.as_user():
            return workspace.row("source.resolve", {"name": name})[0]  # type: ignore[no-any-return]
    except psycopg.errors.InsufficientPrivilege:
        raise
    except (psycopg.ProgrammingError, psycopg.NotSupportedError):  # not a name in SQL's syntax
        return None


def _refuse_planted(workspace: Workspace, relation: Relation, readers: Sequence[str]) -> None:
    parameters = {"relation": relation.oid, "readers": list(readers)}
    for routine, reader in workspace.execute("access.planted", parameters):
        raise GuaranteeError(
            f'The source calls the {routine}, which the reader "{reader}" owns. It would run as '
            "the job's role. Drop it or give it another owner."
        )


def _check_sortable(workspace: Workspace, relation: Relation, column: Column) -> None:
    name = Identifier(column.name)
    try:
        with workspace.as_user():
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
