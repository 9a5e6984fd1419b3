"""The log of statements, which must name no pattern and no password."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from psycopg.sql import SQL, Composable, Composed

_LOG = logging.getLogger("pgveil.sql")


class Private(Composed):
    """Text from the job file. A statement runs with it, and the log shows the setting's name."""

    def __init__(self, setting: str, text: Composable) -> None:
        super().__init__([text])
        self.setting = setting


def redacted(statement: Composable) -> Composable:
    if isinstance(statement, Private):
        return SQL(f"/* {statement.setting} */")
    if isinstance(statement, Composed):
        return Composed(list(map(redacted, statement)))
    return statement


@contextmanager
def logged(name: str, text: Callable[[], str]) -> Iterator[None]:
    """Bound values are left out, since they are the patterns and the seed."""
    started, outcome = time.perf_counter(), "failed after "
    try:
        yield
        outcome = ""
    finally:
        if _LOG.isEnabledFor(logging.DEBUG):
            elapsed = (time.perf_counter() - started) * 1000
            _LOG.debug("-- %s: %s%.1f ms\n%s;\n", name, outcome, elapsed, text())
