"""What each possible victim weighs, when groups that overlap can share the rows that they lose."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.members import Members
from pgveil.hiding.strategies.victim_graph import VictimGraph


class Shared(NamedTuple):
    """The rows of one transaction that are in the same groups. They go with any of those."""

    kind: int
    weight: float


class Costs:
    """For each row of the graph."""

    def __init__(self, graph: VictimGraph, members: Members) -> None:
        self._rows = rows = members.each(graph.every_row)
        numbers = members.numbers[rows.items]
        groups, kinds = members.groups.of_items, dict[tuple[bytes, float], int]()
        runs = zip(np.split(groups.items, groups.starts[1:-1]), members.weights, strict=True)
        of_members = [kinds.setdefault((run.tobytes(), weight), len(kinds)) for run, weight in runs]
        self._kinds, self._weights = np.array(of_members)[numbers], [weight for _, weight in kinds]
        self._is_shared = rows.item_supports()[rows.items] > 1
        self.own = np.add.reduceat(members.weights[numbers] * ~self._is_shared, rows.starts[:-1])
        self._shares = np.logical_or.reduceat(self._is_shared, rows.starts[:-1])

    def shared(self, row: int) -> frozenset[Shared]:
        if not self._shares[row]:
            return frozenset()
        run = slice(*self._rows.starts[row : row + 2])
        counts = Counter(self._kinds[run][self._is_shared[run]].tolist())
        return frozenset(Shared(kind, n * self._weights[kind]) for kind, n in counts.items())

    def hashes(self, random: np.random.Generator) -> NDArray[np.uint64]:
        """Equal for rows with as many members of each kind."""
        of_kinds = random.integers(2**64, size=len(self._weights), dtype=np.uint64)
        return np.add.reduceat(of_kinds[self._kinds], self._rows.starts[:-1])
