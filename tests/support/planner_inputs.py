"""Builds the planner's input from plain baskets, as the database does from its tables."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.keepable import MiningInputs
from pgveil.hiding.planner.inputs import KNOWN, PlannerInputs, RowState, ScopeCounts
from pgveil.hiding.problem import Victims
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import by_column
from pgveil.policy import Confidence, Count, Pattern, Policy, Share
from support.naive_scs import item_order


@dataclass(frozen=True)
class Rule:
    """A confidence target whose antecedent is given by name."""

    below: Fraction
    antecedent: frozenset


@dataclass(frozen=True)
class Case:
    inputs: PlannerInputs
    sensitive: list  # for each sensitive transaction, its position among the baskets

    def victims(self, decision):
        """The decision's victims as (position of the basket, item) pairs."""
        names = self.inputs.policy.items
        rows = zip(decision.transactions.tolist(), decision.items.tolist(), strict=True)
        elsewhere = getattr(decision, "elsewhere", Victims.of())  # a strategy's victims have none
        others = elsewhere.transactions.tolist(), elsewhere.items.tolist()
        found = [(self.sensitive[transaction], item) for transaction, item in rows]
        return {(position, names[item]) for position, item in (*found, *zip(*others, strict=True))}


def without(baskets, rows):
    left = [set(basket) for basket in baskets]
    for position, item in rows:
        left[position].discard(item)
    return left


def make_policy(patterns, targets, sensitivity=None):
    """One target for each pattern: a count, a `Rule`, or a target of the policy."""
    names = sorted({item for pattern in patterns for item in pattern}, key=item_order)
    numbers = {name: number for number, name in enumerate(names)}

    def itemset(items):
        return tuple(sorted(numbers[item] for item in items))

    merged = defaultdict(list)
    for items, target in zip(patterns, targets, strict=True):
        if isinstance(target, Rule):
            target = Confidence(target.below, itemset(target.antecedent))
        merged[itemset(items)].append(Count(target) if isinstance(target, int) else target)
    return Policy(
        tuple(names),
        tuple(Fraction(str((sensitivity or {}).get(name, 1))) for name in names),
        tuple(
            Pattern(items, tuple(targets), f"hide.patterns[{position}]")
            for position, (items, targets) in enumerate(merged.items())
        ),
    )


def make_case(baskets, policy, states=None, min_support=None, seed=b"seed"):
    """`states` maps (position of the basket, item) to a `RowState`; other rows are new.

    The baskets hold the absent rows too. `min_support` is a number, a `Count` or a `Share`.
    """
    states = states or {}
    holders = _holders(baskets)
    by_pattern = [_holding(holders, policy.names(pattern.items)) for pattern in policy.patterns]
    degrees = defaultdict(int)
    for positions in by_pattern:
        for position in positions:
            degrees[position] += 1
    sensitive = sorted(degrees, key=lambda t: (-degrees[t], -len(baskets[t]), t))
    numbers = {position: number for number, position in enumerate(sensitive)}

    def numbered(positions):
        return _numbers(sorted(numbers[t] for t in positions if t in numbers))

    def seen(*unseen):
        return without(baskets, [row for row, state in states.items() if state in unseen])

    item_holders = [numbered(holders[name]) for name in policy.items]
    release = seen(RowState.HIDDEN, RowState.ABSENT)
    inputs = PlannerInputs(
        policy,
        [numbered(positions) for positions in by_pattern],
        item_holders,
        [
            np.array([states.get((sensitive[t], name), RowState.NEW) for t in rows], np.uint8)
            for name, rows in zip(policy.items, item_holders, strict=True)
        ],
        _numbers([len(holders[name]) for name in policy.items]),
        _numbers([len(baskets[t]) for t in sensitive]),
        _counts(release, policy, sensitive),
        _counts(seen(RowState.HIDDEN), policy, sensitive),
        seed,
        min_support and _mining(release, policy, sensitive, min_support),
    )
    return Case(inputs, sensitive)


def make_chance(case, baskets, states=None, columns=None):
    """`columns` maps a name to a value for each basket. One with a published row is not new."""
    states, policy = states or {}, case.inputs.policy
    hidden = [row for row, state in states.items() if state == RowState.HIDDEN]
    names = sorted(set(policy.items).union(*baskets))
    source, remaining = (_baskets(one, names) for one in (baskets, without(baskets, hidden)))
    is_new = np.ones(len(baskets), np.bool_)
    is_new[[t for (t, _), state in states.items() if state & KNOWN]] = False
    dimensions = [one for pair in (columns or {}).items() for one in by_column(*pair)]
    items = _numbers([names.index(name) for name in policy.items])
    return ChanceInputs(source, remaining, _numbers(case.sensitive), items, is_new, dimensions)


def _baskets(baskets, names):
    numbers = {name: number for number, name in enumerate(names)}
    return Baskets.of(
        [[numbers[item] for item in sorted(basket)] for basket in baskets], len(names)
    )


def _numbers(values):
    return np.array(values, np.int32)


def _holders(baskets):
    holders = defaultdict(set)
    for position, basket in enumerate(baskets):
        for item in basket:
            holders[item].add(position)
    return holders


def _holding(holders, items):
    return set.intersection(*sorted((holders[item] for item in items), key=len))


def _counts(baskets, policy, sensitive):
    parts = {part for pattern in policy.patterns for part in pattern.parts()}
    holders = _holders(baskets) if parts else {}
    return ScopeCounts(
        sum(1 for basket in baskets if basket),
        _numbers([len(baskets[t]) for t in sensitive]),
        {part: len(_holding(holders, policy.names(part))) for part in parts},
        {},
    )


def _mining(baskets, policy, sensitive, min_support):
    names = sorted(set(policy.items).union(*baskets))
    arrays, restrictive = _baskets(baskets, names), _numbers(list(map(names.index, policy.items)))
    least = min_support if isinstance(min_support, int) else min_support.among(len(baskets))
    is_share = isinstance(min_support, Share)
    return MiningInputs(arrays, least, _numbers(sensitive), restrictive, is_share)
