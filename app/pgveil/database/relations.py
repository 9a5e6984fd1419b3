"""The user's own tables and views, by the names that the user's search path gives them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psycopg
from psycopg.sql import SQL, Composable, Identifier

from pgveil.database.session import Session
from pgveil.database.sql_log import Private
from pgveil.errors import InputError
from pgveil.shape import Column
from pgveil.suggest import nearest


@dataclass(frozen=True)
class Relation:
    oid: int
    name: Composable
    stored: bool  # a table, which reads the same each time within one snapshot
    columns: dict[str, Column]
    textual: frozenset[str]  # the columns that can be blank


def find_relation(session: Session, name: str) -> Relation:
    """By its name as SQL would read it, or exactly as it is spelt."""
    oids = [_resolve(session, text) for text in (name, Identifier(name).as_string())]
    found = session.execute("source.find", {"name": name, "oids": list(filter(None, oids))})
    if found.rowcount > 1:
        raise InputError(f'Two tables answer to {name}. Write it as SQL would: \'"a"."B"\'.')
    if not found.rowcount:
        known = names_of(session, session.column("source.relations"))
        advice = nearest(name, known) or "Check the name, its schema and the database."
        raise InputError(f"There is no table or view {name}. {advice}")
    ((oid, schema, own_name, stored),) = found
    rows = session.execute("source.columns", {"relation": oid}).fetchall()
    return Relation(
        oid,
        Identifier(schema, own_name),
        stored,
        {name: Column(name, kind, collation) for name, kind, collation, _ in rows},
        textual=frozenset(name for name, _, _, is_text in rows if is_text),
    )


def pick_name(known: Collection[str], name: str, owner: str) -> str:
    """The column that is spelt so, or else the only one that is in another case or in quotes."""
    alike = [c for c in known if c.lower() == name.lower() or Identifier(c).as_string() == name]
    if name not in alike and len(alike) != 1:
        advice = nearest(name, known) or f"It has {', '.join(known)}."
        raise InputError(f'{owner} has no column "{name}". {advice}')
    return name if name in alike else alike[0]


def define_query(session: Session, view: Identifier, setting: str, query: str) -> str:
    """Make a view of the user's query, and return its name."""
    with _one_select(session, setting):
        session.execute("source.define_query", table=view, query=Private(setting, SQL(query)))
    return view.as_string()


def describe_query(session: Session, setting: str, query: str) -> Relation:
    """For a database in which no view can be made."""
    name = session.compose(
        "source.subquery", query=Private(setting, SQL(query.strip().rstrip(";")))
    )
    with _one_select(session, setting):
        result = session.execute("source.no_rows", relation=name).pgresult
    assert result
    places = range(result.nfields)
    names = [(result.fname(place) or b"").decode() for place in places]
    given = {"types": list(map(result.ftype, places)), "modifiers": list(map(result.fmod, places))}
    columns, textual = {}, set()
    types = session.execute("source.describe_types", given).fetchall()
    for column, (kind, is_collatable, is_text) in zip(names, types, strict=True):
        with _one_select(session, setting):
            fields = {"relation": name, "column": Identifier(column)}
            oid = session.row("source.collation_of", **fields)[0] if is_collatable else None
        columns[column] = Column(
            column, kind, session.value("source.spell_collation", {"oid": oid})
        )
        textual |= {column} if is_text else set()
    return Relation(0, name, False, columns, frozenset(textual))


@contextmanager
def _one_select(session: Session, setting: str) -> Iterator[None]:
    try:
        with session.as_user():
            yield
    except psycopg.errors.InsufficientPrivilege:
        raise
    except (psycopg.ProgrammingError, psycopg.NotSupportedError, psycopg.DataError) as error:
        raise InputError(
            f"{setting} must be one SELECT that runs: {error.diag.message_primary}."
        ) from None


@contextmanager
def read_only(session: Session, subject: str) -> Iterator[None]:
    """For running a query or a view of the user's, which must write nothing."""
    try:
        with session.as_user():
            session.execute("session.read_only")
            yield
    except (psycopg.DataError, psycopg.errors.ReadOnlySqlTransaction) as error:
        fault = f"{subject} fails, or tries to write"
        raise InputError(
            f"{fault} ({type(error).__name__}). Try it in `pgveil sql`.",
            named=f"{fault}: {error.diag.message_primary}.",
        ) from None


def names_of(session: Session, relations: list[int]) -> list[str]:
    with session.as_user():
        return session.column("source.spell", {"relations": relations})


def _resolve(session: Session, name: str) -> int | None:
    try:
        with session.as_user():
            return session.value("source.resolve", {"name": name}) or None
    except psycopg.errors.InsufficientPrivilege:
        raise
    except psycopg.ProgrammingError, psycopg.NotSupportedError:  # not a name in SQL's syntax
        return None
