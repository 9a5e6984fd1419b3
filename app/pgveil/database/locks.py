"""DDL that waits its turn without holding anyone up for long."""

import time
from collections.abc import Callable
from typing import Any

from psycopg import Connection, errors

from pgveil.database.statements import execute
from pgveil.errors import DatabaseError

ATTEMPTS = 6
PAUSE = 0.5  # seconds between attempts, in which queued readers get through


def attempt(connection: Connection[Any], change: Callable[[], object]) -> bool:
    """Make a change if its locks come within the lock timeout."""
    try:
        with connection.transaction():
            ((previous,),) = execute(connection, "session.lock_timeout")
            execute(connection, "session.set_lock_timeout", {"timeout": "500ms"})
            change()
            execute(connection, "session.set_lock_timeout", {"timeout": previous})
    except (errors.LockNotAvailable, errors.DeadlockDetected):
        return False
    return True


def patiently(connection: Connection[Any], purpose: str, change: Callable[[], object]) -> None:
    for number in range(ATTEMPTS):
        time.sleep(PAUSE if number else 0)
        if attempt(connection, change):
            return
    raise DatabaseError(
        f"Could not {purpose}: another connection holds a lock on it. Nothing was changed. "
        "Try again when that transaction has ended; pg_stat_activity shows it."
    )
