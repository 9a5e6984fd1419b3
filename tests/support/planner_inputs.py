"""Builds the planner's input from plain baskets, as the database does from its tables."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.keepable import MiningInputs
from pgveil.hiding.members import Members
from pgveil.hiding.planner.inputs import KNOWN, RELEASABLE, PlannerInputs, RowState, ScopeCounts
from pgveil.hiding.victims import Victims
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import by_column
from pgveil.mining.groups import Groups
from pgveil.mining.roll_up import RollUp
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
    groups: dict  # the members of each of the policy's items
    sensitivity: dict  # of the members

    def victims(self, decision):
        """The decision's victims as (position of the basket, item or group) pairs."""
        names = self.inputs.policy.items
        rows = zip(decision.transactions.tolist(), decision.items.tolist(), strict=True)
        elsewhere = getattr(decision, "elsewhere", Victims.of())  # a strategy's victims have none
        others = elsewhere.transactions.tolist(), elsewhere.items.tolist()
        found = [(self.sensitive[transaction], item) for transaction, item in rows]
        return {(position, names[item]) for position, item in (*found, *zip(*others, strict=True))}

    def rows(self, decision, baskets):
        """The rows of the baskets that go with those victims."""
        victims = self.victims(decision)
        return {(t, item) for t, name in victims for item in self.groups[name] & baskets[t]}

    def numbered(self, names):
        """The groups and the sensitivities, for items that are numbered as the names are."""
        members = [list(map(names.index, sorted(own))) for own in self.groups.values()]
        given = {names.index(item): value for item, value in self.sensitivity.items()}
        return Groups.of(members, len(names)), given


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


def make_case(
    baskets, policy, states=None, min_support=None, seed=b"seed", groups=None, sensitivity=None
):
    """`states` maps (position of the basket, item) to a `RowState`; other rows are new.

    The baskets hold the absent rows too. `min_support` is a number, a `Count` or a `Share`.
    `groups` gives the members of some of the policy's items, and `sensitivity` theirs.
    """
    states = states or {}
    groups = {name: set((groups or {}).get(name, [name])) for name in policy.items}
    members = sorted(set().union(*groups.values()))
    given = dict(zip(policy.items, policy.sensitivities, strict=True)) | (sensitivity or {})
    holders = _holders(baskets, groups)
    by_pattern = [_holding(holders, policy.names(pattern.items)) for pattern in policy.patterns]
    degrees = Counter(position for positions in by_pattern for position in positions)
    sensitive = sorted(degrees, key=lambda t: (-degrees[t], -len(baskets[t]), t))
    numbers = {position: number for number, position in enumerate(sensitive)}
    case = Case(None, sensitive, groups, {m: Fraction(given[m]) for m in members if m in given})

    def seen(*unseen):
        return without(baskets, [row for row, state in states.items() if state in unseen])

    rows = [(t, item) for item in members for t in sorted(holders[item]) if t in numbers]
    row_states = np.array([states.get(row, RowState.NEW) for row in rows], np.uint8)
    places = {item: place for place, item in enumerate(members)}
    release = seen(RowState.HIDDEN, RowState.ABSENT)
    inputs = PlannerInputs(
        policy,
        [_numbers(sorted(numbers[t] for t in positions)) for positions in by_pattern],
        Members(
            _numbers([numbers[t] for t, _ in rows]),
            _numbers([places[item] for _, item in rows]),
            row_states & RELEASABLE > 0,
            *case.numbered(members),
        ),
        row_states,
        _numbers([len(holders[name]) for name in policy.items]),
        _numbers([len(baskets[t]) for t in sensitive]),
        _counts(release, policy, case),
        _counts(seen(RowState.HIDDEN), policy, case),
        seed,
        min_support and _mining(release, case, min_support),
    )
    return replace(case, inputs=inputs)


def make_chance(case, baskets, states=None, columns=None):
    """`columns` maps a name to a value for each basket. One with a published row is not new."""
    states, policy = states or {}, case.inputs.policy
    hidden = [row for row, state in states.items() if state == RowState.HIDDEN]
    names = sorted(set().union(*case.groups.values(), *baskets))
    source, remaining = (_baskets(one, names) for one in (baskets, without(baskets, hidden)))
    is_new = np.ones(len(baskets), np.bool_)
    is_new[[t for (t, _), state in states.items() if state & KNOWN]] = False
    dimensions = [one for pair in (columns or {}).items() for one in by_column(*pair)]

    def counts_as(item):
        return [name for name, members in case.groups.items() if item in members] or [item]

    roll_up = RollUp.of(names, counts_as, policy.items)
    return ChanceInputs(
        roll_up(source),
        roll_up(remaining),
        _numbers(case.sensitive),
        roll_up.numbers(policy.items),
        Members.of(remaining, *case.numbered(names)),
        remaining.sizes,
        is_new,
        dimensions,
    )


def _baskets(baskets, names):
    numbers = {name: number for number, name in enumerate(names)}
    return Baskets.of(
        [[numbers[item] for item in sorted(basket)] for basket in baskets], len(names)
    )


def _numbers(values):
    return np.array(values, np.int32)


def _holders(baskets, groups):
    holders = defaultdict(set)
    for position, basket in enumerate(baskets):
        for item in basket:
            holders[item].add(position)
    for name, members in groups.items():
        holders[name] = set().union(*(holders[item] for item in members))
    return holders


def _holding(holders, items):
    return set.intersection(*sorted((holders[item] for item in items), key=len))


def _counts(baskets, policy, case):
    parts = {part for pattern in policy.patterns for part in pattern.parts()}
    holders = _holders(baskets, case.groups) if parts else {}
    return ScopeCounts(
        sum(1 for basket in baskets if basket),
        _numbers([len(baskets[t]) for t in case.sensitive]),
        {part: len(_holding(holders, policy.names(part))) for part in parts},
        {},
    )


def _mining(baskets, case, min_support):
    names = sorted(set().union(*case.groups.values(), *baskets))
    arrays, (groups, _) = _baskets(baskets, names), case.numbered(names)
    least = min_support if isinstance(min_support, int) else min_support.among(len(baskets))
    is_share = isinstance(min_support, Share)
    return MiningInputs(arrays, least, _numbers(case.sensitive), groups, is_share)
