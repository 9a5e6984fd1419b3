"""Whether a pattern meets its targets, how far it is from them, and which items it should lose."""

import hmac
import json
import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.policy import Chance, Confidence, Itemset, Pattern, Target

MAX_MARGIN = 1.0  # in standard deviations; in small data, a wider margin would show as a hole


@dataclass(frozen=True)
class ChanceRandomness:
    """Secret random numbers for a pattern's chance target, the same in every run of a job.

    A lift of exactly 1 would stand out, so the pattern is lowered a random margin further.
    """

    margin: float  # in standard deviations below the support that chance predicts
    shuffle_seed: int

    @classmethod
    def of(cls, names: list[str], seed: bytes) -> ChanceRandomness:
        digest = hmac.digest(seed, json.dumps(sorted(names)).encode(), "sha256")
        uniform = int.from_bytes(digest[:6]) / 2**48
        normal = NormalDist()
        margin = normal.inv_cdf(0.5 + uniform * (normal.cdf(MAX_MARGIN) - 0.5))
        return cls(margin, int.from_bytes(digest[6:]))


@dataclass(frozen=True)
class PatternSupport:
    """A pattern's support in one scope, with the other counts that its targets depend on."""

    pattern: Pattern
    support: int
    transactions: int
    parts: Mapping[Itemset, int]
    margin: float | None = None  # if set, a chance target is met only this far below a lift of 1

    def excess(self, choices: Itemset | None = None) -> int:
        """The fewest holders that must lose one of the choices; by default, any item."""
        if self._meets_all(0, choices):
            return 0
        losses = range(self.support)
        return bisect_left(losses, True, key=lambda loss: self._meets_all(-loss, choices))

    def headroom(self, item: int, most: int) -> int:
        """How many occurrences the item may complete again before a target is missed."""
        if not self._meets_all(1, (item,)):
            return 0
        gains = range(1, most + 1)
        return bisect_left(gains, True, key=lambda gain: not self._meets_all(gain, (item,)))

    def has_room(self) -> bool:
        return any(self._meets_all(1, (item,)) for item in self.pattern.items)

    def meets(self, target: Target, change: int = 0, choices: Itemset | None = None) -> bool:
        """Whether the target is met once `change` holders gain or lose one of the choices."""

        def part(items: Itemset) -> int:
            follows = choices is not None and all(item in items for item in choices)
            return self.parts[items] + change * follows

        support = self.support + change
        if support == 0:
            return True
        if isinstance(target, Confidence):
            return support < target.value * part(target.antecedent)
        if isinstance(target, Chance):
            items = self.pattern.items
            splits = (((item,), items[:n] + items[n + 1 :]) for n, item in enumerate(items))
            return any(self._at_chance(support, part(one), part(rest)) for one, rest in splits)
        return support < target.among(self.transactions)

    def _meets_all(self, change: int, choices: Itemset | None) -> bool:
        return all(self.meets(target, change, choices) for target in self.pattern.targets)

    def _at_chance(self, support: int, one: int, rest: int) -> bool:
        total = self.transactions
        if self.margin is None:
            return total * support <= one * rest
        if total * support >= one * rest:
            return False
        expected = one * rest / total
        variance = expected * (1 - one / total) * (1 - rest / total)  # hypergeometric
        return support <= expected - self.margin * math.sqrt(max(variance, 0))


def preferred_items(pattern: Pattern, inputs: PlannerInputs) -> Itemset:
    """The items to take victims from, for as long as they have rows that may be deleted."""
    sensitivities = inputs.policy.sensitivities
    choices = tuple(item for item in pattern.items if sensitivities[item]) or pattern.items
    for target in pattern.targets:
        if isinstance(target, Confidence):
            # Deleting from the antecedent would lower both sides of the ratio.
            choices = tuple(item for item in choices if item not in target.antecedent) or choices
    if Chance() not in pattern.targets:
        return choices
    # If several items shared the deletions, every subset would stay common and the pattern would be
    # rarer than they predict. If only the rarest item is deleted, the subsets that hold it fall
    # with the pattern. A pair has no such subsets, and reaches chance soonest by losing its
    # commoner item.
    sign = -1 if len(pattern.items) == 2 else 1
    supports = inputs.item_supports
    return (min(choices, key=lambda item: (-sensitivities[item], sign * int(supports[item]))),)
