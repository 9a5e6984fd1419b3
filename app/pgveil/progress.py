"""Time by phase, and a listener that can show it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, float | None], None]
"""Told the phase under way and, where it is known, the share of it that is done."""


class Clock:
    def __init__(self, listener: Listener | None = None) -> None:
        self.phases: dict[str, float] = {}
        self._listener = listener or (lambda phase, done: None)
        self._phase = ""
        self._started = time.perf_counter()

    @property
    def seconds(self) -> float:
        return round(time.perf_counter() - self._started, 3)

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        self._phase = name
        self._listener(name, None)
        started = time.perf_counter()
        try:
            yield
        finally:
            self.phases[name] = round(self.phases.get(name, 0) + time.perf_counter() - started, 3)

    def advance(self, done: float) -> None:
        self._listener(self._phase, done)
