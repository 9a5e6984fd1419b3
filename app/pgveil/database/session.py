"""One command's connection, with settings that no other role can influence."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import psycopg
import sqlalchemy as sa

from pgveil.database.connection import connect, describe
from pgveil.database.failures import explained
from pgveil.database.location import Location
from pgveil.database.sql_log import logged
from pgveil.database.statements import Statements
from pgveil.errors import DatabaseError

LOCK_ATTEMPTS = 6
_PAUSE = 0.5  # seconds between attempts, in which queued readers get through


@dataclass
class Session(Statements):
    connection: psycopg.Connection[Any]
    database: str  # safe to print
    location: Location

    @property
    def embedded(self) -> bool:
        return self.location.embedded

    @cached_property
    def equality_operators(self) -> dict[str, str]:
        return dict(self.execute("session.equality_operators").fetchall())

    @cached_property
    def nondeterministic_collations(self) -> set[str]:
        return set(self.column("session.nondeterministic_collations"))

    @cached_property
    def _core(self) -> sa.Connection:
        """SQLAlchemy on the same connection. Transactions and errors stay psycopg's."""
        engine = sa.create_engine(
            "postgresql+psycopg://",
            creator=lambda: self.connection,
            poolclass=sa.StaticPool,
            pool_reset_on_return=None,
            use_native_hstore=False,
        )
        sa.event.listen(engine, "handle_error", _unwrap)
        return engine.connect()

    def core(self, statement: sa.Executable) -> sa.CursorResult[Any]:
        with logged("catalogue", lambda: str(statement.compile(self._core))):  # type: ignore[attr-defined]
            return self._core.execute(statement)

    @contextmanager
    def as_user(self) -> Iterator[None]:
        """A savepoint in which names and literals mean what they do in the user's own psql."""
        with self.connection.transaction():
            self.execute("session.unpin")
            yield
            self.execute("session.pin")

    def try_ddl(self, change: Callable[[], object]) -> bool:
        """Make a change if its locks come quickly. Readers queue behind it while it waits."""
        try:
            with self.connection.transaction():
                previous = self.value("session.lock_timeout")
                self.execute("session.set_lock_timeout", {"timeout": "500ms"})
                change()
                self.execute("session.set_lock_timeout", {"timeout": previous})
        except psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected:
            return False
        return True

    def retry_ddl(self, purpose: str, change: Callable[[], object]) -> None:
        for attempt in range(LOCK_ATTEMPTS):
            time.sleep(_PAUSE if attempt else 0)
            if self.try_ddl(change):
                return
        raise DatabaseError(
            f"Could not {purpose}: another connection holds a lock on it. Nothing was changed. "
            "Try again when that transaction has ended; pg_stat_activity shows it."
        )


@contextmanager
def open_session(location: Location) -> Iterator[Session]:
    with explained(), connect(location) as connection:
        connection.prepare_threshold = None  # a job's tables come and go within one command
        session = Session(connection, describe(connection, location), location)
        session.execute("session.pin")
        session.execute("session.configure")
        session.execute("session.watch_client")
        yield session


def _unwrap(context: sa.engine.ExceptionContext) -> BaseException:
    context.is_disconnect = False
    return context.original_exception
