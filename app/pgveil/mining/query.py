"""What `pgveil mine` asks for, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, get_args

import numpy as np

from pgveil.errors import InputError
from pgveil.mining.arrays import Mask
from pgveil.mining.baskets import Baskets
from pgveil.mining.closed import closed_itemsets
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.lattice import Lattice
from pgveil.mining.miner import TooManyItemsetsError, frequent_itemsets
from pgveil.mining.naming import ItemNames, top_itemsets, top_rules
from pgveil.mining.roll_up import UNNAMED
from pgveil.mining.rules import RuleThresholds, find_rules
from pgveil.suggest import nearest

Kind = Literal["all", "closed", "maximal"]


@dataclass(frozen=True)
class Query:
    """For rules, `kind`, `containing` and the lengths apply to both sides together."""

    min_support: int
    kind: Kind = "all"
    rules: bool = False
    min_confidence: Fraction = Fraction(1, 2)
    min_lift: Fraction | None = None
    containing: ItemNames = ()  # all of these items
    min_length: int = 1
    max_length: int | None = None
    top: int | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError('The kind must be "all", "closed" or "maximal".')
        if not 0 <= self.min_confidence <= 1:
            raise InputError("The confidence must be between 0% and 100%.")
        if self.top is not None and self.top < 1:
            raise InputError("The number of results to show must be at least 1.")
        if self.max_length is not None and self.max_length < max(1, self.min_length):
            raise InputError("The maximum length must be at least 1 and not below the minimum.")


@dataclass(frozen=True, slots=True)
class FoundItemset:
    items: ItemNames
    support: int


@dataclass(frozen=True, slots=True)
class FoundRule:
    antecedent: ItemNames
    consequent: ItemNames
    support: int
    confidence: float
    lift: float


@dataclass(frozen=True)
class Findings:
    transactions: int
    total: int  # the itemsets or rules that match, before `Query.top`
    itemsets: list[FoundItemset]  # by falling support; empty when the query is for rules
    rules: list[FoundRule]  # by falling confidence, then support


def mine(baskets: Baskets, names: Sequence[str], query: Query) -> Findings:
    transactions = baskets.transactions
    if UNNAMED in names:
        baskets = baskets.only_rows(baskets.items != names.index(UNNAMED))
    required = np.zeros(baskets.item_count, np.bool_)
    required[[_number(name, names) for name in query.containing]] = True
    longest = query.max_length
    if longest is not None and query.kind != "all":
        longest += 1  # only its supersets tell whether an itemset is closed or maximal
    try:
        itemsets = frequent_itemsets(baskets, query.min_support, longest)
    except TooManyItemsetsError:
        if query.kind == "all" or query.rules:  # a rule needs the support of each subset
            raise
        maximal = query.kind == "maximal"
        itemsets = closed_itemsets(baskets, query.min_support, query.max_length, maximal=maximal)
        query = replace(query, kind="all")
    wanted = _wanted(itemsets, required, query)
    if query.rules:
        return _rules(itemsets, wanted, names, query, transactions)
    numbers, named = top_itemsets(itemsets, np.flatnonzero(wanted), names, query.top)
    found = list(map(FoundItemset, named, itemsets.supports[numbers].tolist(), strict=True))
    return Findings(transactions, int(wanted.sum()), found, [])


def _number(name: str, names: Sequence[str]) -> int:
    if name in names:
        return names.index(name)
    advice = nearest(name, names) or "Check its spelling."
    raise InputError(
        "An item to filter by is not in the data. Check its spelling.",
        named=f'The item "{name}" is not in the data. {advice}',
    )


def _wanted(itemsets: Itemsets, required: Mask, query: Query) -> Mask:
    wanted: Mask = itemsets.count_of(required) == required.sum()
    wanted &= itemsets.lengths >= query.min_length
    if query.max_length is not None:
        wanted &= itemsets.lengths <= query.max_length
    if query.kind != "all":
        lattice = Lattice(itemsets)
        wanted &= lattice.closed() if query.kind == "closed" else lattice.maximal()
    return wanted


def _rules(
    itemsets: Itemsets, wanted: Mask, names: Sequence[str], query: Query, transactions: int
) -> Findings:
    supports = itemsets.supports
    rules = find_rules(Lattice(itemsets), RuleThresholds(supports, wanted, query.min_confidence))
    if query.min_lift is not None:
        rules = rules.select(rules.lift_reaches(query.min_lift, supports, transactions))
    shown, antecedents, consequents = top_rules(itemsets, rules, supports, names, query.top)
    seen = supports[shown.unions]
    lifts = seen * transactions / (supports[shown.antecedents] * supports[shown.consequents])
    figures = seen.tolist(), shown.confidences(supports).tolist(), lifts.tolist()
    found = list(map(FoundRule, antecedents, consequents, *figures, strict=True))
    return Findings(transactions, len(rules), [], found)
