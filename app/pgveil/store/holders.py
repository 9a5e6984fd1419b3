"""The sensitive transactions that hold an item, and what earlier runs did with those rows."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.planner.inputs import KNOWN, RELEASABLE, RowState
from pgveil.mining.arrays import Numbers


@dataclass(frozen=True)
class Holders:
    ranks: Numbers  # rising
    states: NDArray[np.uint8]

    @classmethod
    def all(cls, ranks: Numbers, state: RowState) -> "Holders":
        return cls(ranks, np.full(len(ranks), state, dtype=np.uint8))

    def mark(self, ranks: Numbers, state: RowState) -> None:
        self.states[np.searchsorted(self.ranks, ranks)] = state

    def in_sight(self, merged: bool) -> Numbers:
        return self.ranks.compress(self.states & (RELEASABLE | KNOWN if merged else RELEASABLE))


def unite(spellings: list[Holders]) -> Holders:
    """The holders of an item in any of its spellings."""
    return reduce(_either, spellings) if spellings else Holders.all(integers(None), RowState.NEW)


def integers(sent: bytes | None) -> Numbers:
    """An integer[] as array_send gives it: a header of five words, then lengths and values."""
    return np.frombuffer(sent or b"", dtype=">i4")[6::2].astype(np.int32)


def _either(one: Holders, other: Holders) -> Holders:
    ranks = np.union1d(one.ranks, other.ranks)
    bits = np.zeros(len(ranks), dtype=np.uint8)
    for holders in (one, other):
        bits[np.searchsorted(ranks, holders.ranks)] |= holders.states
    return Holders(ranks, bits)
