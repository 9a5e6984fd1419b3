"""Association rules: the ways to split an itemset so that one side predicts the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from pgveil import limits
from pgveil.errors import InputError
from pgveil.mining.arrays import Integers, Mask, pairs
from pgveil.mining.lattice import EMPTY, Lattice


class TooManyRulesError(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"More than {limits.MINED_RULES:,} rules reach this support and confidence, which is "
            "the limit. Use a higher min_support or confidence, or a shorter length."
        )


@dataclass(frozen=True)
class Rules:
    """Parallel arrays of itemset numbers: both sides together, and each side."""

    unions: Integers
    antecedents: Integers
    consequents: Integers

    def __len__(self) -> int:
        return len(self.unions)

    def select(self, which: Mask | Integers) -> Rules:
        return Rules(self.unions[which], self.antecedents[which], self.consequents[which])

    def confidences(self, supports: Integers) -> NDArray[np.float64]:
        return np.asarray(supports[self.unions] / np.maximum(supports[self.antecedents], 1))

    def lift_reaches(self, min_lift: Fraction, supports: Integers, transactions: int) -> Mask:
        # Python's integers, since these products can pass 64 bits.
        seen = supports[self.unions].astype(object) * (transactions * min_lift.denominator)
        expected = (supports[self.antecedents] * supports[self.consequents]).astype(object)
        return np.asarray(seen >= expected * min_lift.numerator, np.bool_)


class RuleThresholds:
    """The support and confidence that a rule must reach, checked in exact arithmetic."""

    def __init__(self, supports: Integers, frequent: Mask, min_confidence: Fraction) -> None:
        self.supports = supports
        self.frequent = frequent
        distinct, places = np.unique(supports, return_inverse=True)
        top, bottom = min_confidence.as_integer_ratio()
        needed = [-(-support * top // bottom) for support in distinct.tolist()]  # rounded up
        self._needed: Integers = np.array(needed, np.int64)[places]

    def met(self, unions: Integers, antecedents: Integers) -> Mask:
        met: Mask = self.supports[unions] >= self._needed[antecedents]
        met &= self.frequent[unions]
        return met


def find_rules(lattice: Lattice, thresholds: RuleThresholds) -> Rules:
    unions = np.flatnonzero(thresholds.frequent)
    whole = Rules(unions, unions, np.full(len(unions), EMPTY))
    found = [np.empty((3, 0), np.int32)]
    count = 0
    for rules in _grow_consequents(lattice, thresholds, whole, np.zeros_like(unions), 1):
        count += len(rules)
        if count > limits.MINED_RULES:
            raise TooManyRulesError
        found.append(np.array([rules.unions, rules.antecedents, rules.consequents], np.int32))
    return Rules(*np.concatenate(found, axis=1))


def _grow_consequents(
    lattice: Lattice, thresholds: RuleThresholds, rules: Rules, firsts: Integers, length: int
) -> Iterator[Rules]:
    """Move an item from antecedent to consequent, which then has `length` items, and so on.

    Only items from place `firsts` on may move, so each split comes up once. A move never raises
    the confidence, so a rule that falls short is not followed further.
    """
    itemsets = lattice.itemsets
    starts = itemsets.starts[rules.antecedents]
    lengths = itemsets.starts[rules.antecedents + 1] - starts
    for numbers, rows in pairs(starts + firsts, np.where(lengths > 1, lengths - firsts, 0)):
        held = thresholds.met(rules.unions[numbers], lattice.subsets[rows])
        numbers, rows = numbers[held], rows[held]
        consequents = lattice.extend(rules.consequents[numbers], itemsets.items[rows], length)
        moved = Rules(rules.unions[numbers], lattice.subsets[rows], consequents)
        yield moved
        yield from _grow_consequents(lattice, thresholds, moved, rows - starts[numbers], length + 1)
