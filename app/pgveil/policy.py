"""What must be hidden, and how far."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

Itemset = tuple[int, ...]
"""Rising indexes into `Policy.items`."""


@dataclass(frozen=True)
class Count:
    """A threshold given as a number of transactions."""

    value: int

    def among(self, transactions: int) -> int:
        return self.value

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Share:
    """A threshold given as an exact fraction of the transactions."""

    value: Fraction

    def among(self, transactions: int) -> int:
        """The least support that reaches the threshold. A support of 0 never does."""
        return max(1, math.ceil(self.value * transactions))

    def __str__(self) -> str:
        return f"{float(self.value * 100):.12g}%"


@dataclass(frozen=True)
class Chance:
    """N x s(P) <= s(P - y) x s(y) for one item y of the pattern P."""

    def __str__(self) -> str:
        return "chance"


@dataclass(frozen=True)
class Confidence:
    """s(P) < value x s(antecedent), or s(P) = 0."""

    value: Fraction
    antecedent: Itemset

    def __str__(self) -> str:
        return f"confidence {Share(self.value)}"


Threshold = Count | Share
Target = Count | Share | Chance | Confidence


@dataclass(frozen=True)
class Pattern:
    """A restrictive pattern. One that the job gives twice has the targets of both."""

    items: Itemset
    targets: tuple[Target, ...]
    label: str  # where the job first gives it, such as hide.patterns[3]; safe for a log

    def parts(self) -> set[Itemset]:
        """The smaller itemsets whose supports the targets depend on."""
        parts: set[Itemset] = set()
        for target in self.targets:
            if isinstance(target, Confidence):
                parts.add(target.antecedent)
            elif isinstance(target, Chance):
                for item in self.items:
                    parts |= {(item,), tuple(other for other in self.items if other != item)}
        return parts


@dataclass(frozen=True)
class Policy:
    items: tuple[str, ...]  # the restrictive items: numbers first, by value; then by code point
    sensitivities: tuple[Fraction, ...]  # one for each item
    patterns: tuple[Pattern, ...]  # in the order given

    def names(self, itemset: Itemset) -> list[str]:
        return [self.items[item] for item in itemset]


def target_rows(policy: Policy) -> Iterator[tuple[object, ...]]:
    """Each target as the catalogue stores it."""
    kinds = {Count: "count", Share: "share", Chance: "chance", Confidence: "confidence"}
    for number, pattern in enumerate(policy.patterns):
        for place, target in enumerate(pattern.targets):
            value = Fraction(1 if isinstance(target, Chance) else target.value)
            antecedent = list(target.antecedent) if isinstance(target, Confidence) else None
            yield number, place, kinds[type(target)], value.numerator, value.denominator, antecedent
