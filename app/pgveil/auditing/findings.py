"""What an audit finds, as plain values. Items go by name, so all of it is confidential."""

from dataclasses import dataclass
from typing import Literal

from pgveil.mining.naming import ItemNames

LISTED_ITEMSETS = 100_000
LISTED_RULES = 1_000
LISTED_CUTS = 200

Search = Literal[
    "hole",
    "pile-up",
    "cut",
    "night",
    "companions",
    "members",
    "customer",
    "stop",
    "returns",
    "column",
]
Verdict = Literal["failed", "exposed", "hidden"]


@dataclass(frozen=True)
class Sign:
    """A search that points at a pattern."""

    search: Search
    sentence: str  # what a partner would do, and what it would see
    advice: str  # what to change


@dataclass(frozen=True)
class CutAudit:
    dimension: str  # such as: store
    value: str
    observed: int
    expected: float  # if the items were unrelated in this cut
    deviations: float  # standard deviations above that, or below it if negative
    stands_out: bool


@dataclass(frozen=True)
class PatternAudit:
    label: str
    items: ItemNames
    targets: tuple[str, ...]  # in words
    support_before: int
    support_after: int
    ceiling: int  # the least support in the release that would miss a target
    met: bool
    lift_before: float  # of the weakest rule "all the other items => this one"
    lift: float  # the same in the release
    hole_rank: int | None  # among the itemsets that are rarer than their subsets predict
    expected: float | None  # the support that they predict, if it has a rank
    examined: bool  # False if a hole that it may have left lies outside the scan
    conspicuous: bool  # its hole is too deep for chance, and few natural holes are deeper
    just_under: bool  # it was lowered to just under its threshold
    exposure: str  # what a curious reader could guess
    signs: tuple[Sign, ...] = ()
    cuts: tuple[CutAudit, ...] = ()  # the most extreme first, and at most LISTED_CUTS
    companion_rank: int | None = None  # among all pairs, from the lowest partial correlation


@dataclass(frozen=True)
class ItemAudit:
    item: str
    support: int  # in the source
    deletions: int
    share: float


@dataclass(frozen=True)
class ItemsetChange:
    items: ItemNames
    support_before: int
    support_after: int


@dataclass(frozen=True)
class RuleChange:
    antecedent: ItemNames
    consequent: ItemNames
    support_before: int
    support_after: int
    confidence_before: float
    confidence_after: float


@dataclass(frozen=True)
class Audit:
    """Figures that need mining are None without a `min_support`, and their lists are empty.

    So are the figures on rules when there are more rules than the limit.
    """

    passed: bool  # every pattern meets its targets
    hiding_failure: float
    sanitization_rate: float
    dissimilarity: float
    transactions: int  # in the source
    released_transactions: int
    changed_transactions: int
    rows: int  # in the source
    deletions: int
    invented_rows: int
    highest_support: int
    highest_lift: float
    patterns: tuple[PatternAudit, ...]  # in the job's order
    items: tuple[ItemAudit, ...]  # those with deletions, most first

    min_support: int | None = None  # as a count of the source's transactions, for both sides
    misses_cost: float | None = None
    artifactual_patterns: float | None = None
    keepable_itemsets: int | None = None
    lost_itemsets: int | None = None
    hidden_itemsets: int | None = None  # those that had to go, since they contain a pattern
    artifactual_itemsets: int | None = None
    lost: tuple[ItemsetChange, ...] = ()  # these three by falling support in the source,
    hidden: tuple[ItemsetChange, ...] = ()  # and at most LISTED_ITEMSETS each
    artifactual: tuple[ItemsetChange, ...] = ()

    min_confidence: float | None = None
    keepable_rules: int | None = None
    lost_rules: int | None = None
    hidden_rules: int | None = None
    new_rules: int | None = None
    rules_lost: tuple[RuleChange, ...] = ()  # these two by falling confidence,
    rules_new: tuple[RuleChange, ...] = ()  # and at most LISTED_RULES each

    hole_support: int | None = None  # the threshold of the hole scan
    hole_candidates: int | None = None
    hole_ranks: tuple[int, ...] | None = None  # of the patterns that have one, rising
    companion_pairs: int | None = None

    verdict: Verdict = "hidden"  # "exposed" if the targets are met, and a pattern has a sign
