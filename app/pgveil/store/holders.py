"""The sensitive transactions that hold an item, and what earlier runs did with those rows."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.situation import Numbers, State

# A state says whether the row still stands (bit 0) and whether a reader has seen it (bit 1).
_STATES = np.array([State.HIDDEN, State.NEW, State.RETRACTED, State.PUBLISHED], dtype=np.uint8)
_BITS = np.argsort(_STATES).astype(np.uint8)


@dataclass(frozen=True)
class Holders:
    ranks: Numbers  # rising
    states: NDArray[np.uint8]

    @classmethod
    def all(cls, ranks: Numbers, state: State) -> "Holders":
        return cls(ranks, np.full(len(ranks), state, dtype=np.uint8))

    def mark(self, ranks: Numbers, state: State) -> None:
        self.states[np.searchsorted(self.ranks, ranks)] = state

    def in_sight(self, merged: bool) -> Numbers:
        return self.ranks.compress(_BITS[self.states] & (3 if merged else 1))


def unite(spellings: list[Holders]) -> Holders:
    """The holders of an item in any of its spellings."""
    return reduce(_either, spellings) if spellings else Holders.all(integers(None), State.NEW)


def integers(sent: bytes | None) -> Numbers:
    """An integer[] as array_send gives it: a header of five words, then lengths and values."""
    return np.frombuffer(sent or b"", dtype=">i4")[6::2].astype(np.int32)


def _either(one: Holders, other: Holders) -> Holders:
    ranks = np.union1d(one.ranks, other.ranks)
    bits = np.zeros(len(ranks), dtype=np.uint8)
    for holders in (one, other):
        bits[np.searchsorted(ranks, holders.ranks)] |= _BITS[holders.states]
    return Holders(ranks, _STATES[bits])
