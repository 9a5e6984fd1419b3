"""`pgveil sql` and `pgveil db upgrade`."""

from dataclasses import dataclass

import psycopg

from pgveil.catalogue import migrate
from pgveil.database.connection import connect, describe
from pgveil.database.location import Location
from pgveil.database.session import open_session
from pgveil.errors import DatabaseError


@dataclass(frozen=True)
class Answer:
    database: str
    status: str | None
    columns: list[str]
    rows: list[tuple[object, ...]]


@dataclass(frozen=True)
class Upgraded:
    database: str
    before: str | None
    revision: str


def ask(location: Location, statement: str) -> Answer:
    """The result of the user's SQL; of its last statement, if it has several."""
    with connect(location) as connection:  # without the settings of a job's own session
        try:
            cursor = connection.execute(statement.encode())
        except psycopg.Error as error:
            raise DatabaseError(f"{error.diag.message_primary or error}.") from None
        while cursor.nextset():
            pass
        columns = [column.name for column in cursor.description or ()]
        rows = cursor.fetchall() if cursor.description else []
        return Answer(describe(connection, location), cursor.statusmessage, columns, rows)


def upgrade(location: Location) -> Upgraded:
    with open_session(location) as session:
        before = migrate.revision(session)
        migrate.upgrade(session)
        return Upgraded(session.database, before, migrate.HEAD)
