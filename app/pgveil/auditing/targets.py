"""Whether a pattern meets its targets, judged from supports alone.

This shares no code with the planner's targets, so that one bug cannot mislead both.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pgveil.policy import Chance, Confidence, Count, Itemset, Pattern, Policy, Share, Target


@dataclass(frozen=True)
class Supports:
    """Supports in the source or the release, of `itemsets_to_count` and of the empty itemset."""

    of: Mapping[Itemset, int]

    @property
    def transactions(self) -> int:
        return self.of[()]

    def ceiling(self, items: Itemset, target: Target) -> int:
        """The least support of the pattern that misses the target."""
        match target:
            case Chance():
                return self._best_product(items) // max(1, self.transactions) + 1
            case Confidence(value, antecedent):
                return max(1, math.ceil(value * self.of[antecedent]))
            case _:
                return target.among(self.transactions)

    def lift(self, items: Itemset) -> float:
        """The lift of the weakest rule "all the other items => this one"."""
        seen = self.of[items] * self.transactions
        return seen / self._best_product(items) if seen else 0.0

    def _best_product(self, items: Itemset) -> int:
        return max(self.of[rest] * self.of[one] for rest, one in _splits(items))


def itemsets_to_count(pattern: Pattern) -> set[Itemset]:
    """The itemsets whose supports are needed to judge a pattern."""
    sides = {side for split in _splits(pattern.items) for side in split}
    return ({pattern.items} | pattern.parts() | sides) - {()}


def describe(target: Target, policy: Policy) -> str:
    match target:
        case Count(1):
            return "in no transaction"
        case Count(value):
            return f"in fewer than {value:,} transactions"
        case Share():
            return f"in fewer than {target} of transactions"
        case Confidence(value, antecedent):
            return f"confidence below {Share(value)} given {', '.join(policy.names(antecedent))}"
        case _:
            return "no more common than chance"


def _splits(items: Itemset) -> Iterator[tuple[Itemset, Itemset]]:
    return ((items[:place] + items[place + 1 :], (item,)) for place, item in enumerate(items))
