"""Keeps libpq's variables, which are meant for other servers, from the embedded one."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LIBPQ = re.compile(r"PG(?!VEIL_)[A-Z]")

# Held by whatever reads libpq's variables, lest it find them hidden by another thread.
ENVIRONMENT_LOCK = threading.RLock()


@contextmanager
def without_libpq_variables() -> Iterator[None]:
    """Hide them for a moment. No connection parameter can cancel PGSERVICE or PGTZ."""
    with ENVIRONMENT_LOCK:
        hidden = {name: value for name, value in os.environ.items() if _LIBPQ.match(name)}
        try:
            for name in hidden:
                del os.environ[name]
            yield
        finally:
            os.environ.update(hidden)
