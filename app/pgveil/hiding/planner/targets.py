"""Whether a pattern meets its targets, and how far it is from them."""

import hmac
import json
import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist

from pgveil.policy import Chance, Confidence, Itemset, Pattern, Target

DEEPEST_LANDING = 1.0  # standard deviations under chance; in small data, deeper ranks as a hole


@dataclass(frozen=True)
class Draw:
    """A pattern's secret random numbers, the same in every run of a job."""

    depth: float  # of the landing point, in standard deviations under chance
    lottery: int

    @classmethod
    def of(cls, names: list[str], seed: bytes) -> "Draw":
        digest = hmac.digest(seed, json.dumps(sorted(names)).encode(), "sha256")
        uniform = int.from_bytes(digest[:6]) / 2**48
        normal = NormalDist()
        depth = normal.inv_cdf(0.5 + uniform * (normal.cdf(DEEPEST_LANDING) - 0.5))
        return cls(depth, int.from_bytes(digest[6:]))


@dataclass(frozen=True)
class Standing:
    """A pattern in one world."""

    pattern: Pattern
    support: int
    transactions: int
    parts: Mapping[Itemset, int]
    depth: float | None = None  # if set, `chance` means the landing point and not the bound

    def excess(self, choices: Itemset | None = None) -> int:
        """The fewest holders that must lose one of the choices; by default, any item."""
        if self._holds(0, choices):
            return 0
        return bisect_left(range(self.support), True, key=lambda cut: self._holds(-cut, choices))

    def room(self, item: int, most: int) -> int:
        """How many more holders the targets allow, each made by putting the item back."""
        if not self._holds(1, (item,)):
            return 0
        gains = range(1, most + 1)
        return bisect_left(gains, True, key=lambda gain: not self._holds(gain, (item,)))

    def meets(self, target: Target, change: int = 0, choices: Itemset | None = None) -> bool:
        """Whether the target holds once `change` holders come or go through one of the choices."""

        def part(items: Itemset) -> int:
            follows = choices is not None and all(item in items for item in choices)
            return self.parts[items] + change * follows

        support = self.support + change
        if support == 0:
            return True
        if isinstance(target, Confidence):
            return support < target.value * part(target.antecedent)
        if isinstance(target, Chance):
            splits = _splits(self.pattern.items)
            return any(self._at_chance(support, part(one), part(rest)) for one, rest in splits)
        return support < target.among(self.transactions)

    def _holds(self, change: int, choices: Itemset | None) -> bool:
        return all(self.meets(target, change, choices) for target in self.pattern.targets)

    def _at_chance(self, support: int, one: int, rest: int) -> bool:
        total = self.transactions
        if self.depth is None:
            return total * support <= one * rest
        if total * support >= one * rest:
            return False
        expected = one * rest / total
        variance = expected * (1 - one / total) * (1 - rest / total)  # hypergeometric
        return support <= expected - self.depth * math.sqrt(max(variance, 0))


def _splits(items: Itemset) -> Iterator[tuple[Itemset, Itemset]]:
    for place, item in enumerate(items):
        yield (item,), items[:place] + items[place + 1 :]
