"""Baskets as a reader sees them who thinks in groups, such as categories and brands."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pgveil.mining.arrays import Numbers
from pgveil.mining.baskets import Baskets
from pgveil.mining.groups import Groups

UNNAMED = ""
"""What an item counts as if it is of no interest. It keeps its transaction from being empty."""


@dataclass(frozen=True)
class RollUp:
    names: Sequence[str]  # of the items of rolled-up baskets
    groups: Groups | None = None  # None if each item stays as it is

    @classmethod
    def of(
        cls, items: Sequence[str], counts_as: Callable[[str], Iterable[str]], wanted: Iterable[str]
    ) -> RollUp:
        """The `wanted` names are there even if no item counts as them."""
        members: dict[str, list[int]] = {name: [] for name in wanted}
        for number, item in enumerate(items):
            for name in set(counts_as(item)):
                members.setdefault(name, []).append(number)
        names = sorted(members)
        return cls(names, Groups.of([members[name] for name in names], len(items)))

    def __call__(self, baskets: Baskets) -> Baskets:
        return baskets if self.groups is None else self.groups.held_by(baskets)

    def members(self, numbers: Numbers) -> Groups:
        """Of the rolled-up items with these numbers."""
        if self.groups is None:
            return Groups(Baskets(np.arange(len(numbers) + 1), numbers, len(self.names)))
        return Groups(self.groups.members.select(numbers))

    def numbers(self, names: Iterable[str]) -> Numbers:
        numbers = {name: number for number, name in enumerate(self.names)}
        return np.fromiter(map(numbers.__getitem__, names), np.int32)
