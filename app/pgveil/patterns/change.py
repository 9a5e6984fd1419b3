"""Which patterns of one policy another does not hide as well. No database."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pgveil.policy import Chance, Confidence, Count, Itemset, Policy, Target

Numbered = tuple[Policy, Mapping[str, int]]
"""A policy, and the number of each name that counts as one of its items."""


@dataclass(frozen=True)
class PolicyChange:
    loosened: list[tuple[str, list[str]]]  # the label and the items of each such old pattern
    tightened: list[int]  # the numbers of the new patterns that ask for more than the old did

    def __bool__(self) -> bool:
        return bool(self.loosened or self.tightened)


NO_CHANGE = PolicyChange([], [])


def compare(
    old: Numbered, new: Numbered, supports: Mapping[str, int], transactions: int
) -> PolicyChange:
    """A count and a percentage are compared on today's number of transactions."""
    policy, _ = old
    loosened = [policy.patterns[n] for n in _not_covered(old, new, supports, transactions)]
    return PolicyChange(
        [(pattern.label, policy.names(pattern.items)) for pattern in loosened],
        list(_not_covered(new, old, supports, transactions)),
    )


def _not_covered(
    ours: Numbered, theirs: Numbered, supports: Mapping[str, int], transactions: int
) -> Iterator[int]:
    same = _same_items(ours[1], theirs[1], supports)
    targets = {pattern.items: pattern.targets for pattern in theirs[0].patterns}
    prefixes = {items[:end] for items in targets for end in range(1, len(items) + 1)}

    def translated(items: Itemset) -> Itemset:
        return tuple(sorted({same.get(item, -1) for item in items}))

    def covered(items: Itemset, target: Target) -> bool:
        if isinstance(target, Confidence):
            target = Confidence(target.value, translated(target.antecedent))
        return target in targets.get(items, ()) or any(
            _implies(other, target, subset == items, transactions)
            for subset in _subsets(items, prefixes)
            for other in targets.get(subset, ())
        )

    for number, pattern in enumerate(ours[0].patterns):
        if not all(covered(translated(pattern.items), target) for target in pattern.targets):
            yield number


def _same_items(
    ours: Mapping[str, int], theirs: Mapping[str, int], supports: Mapping[str, int]
) -> dict[int, int]:
    """For each of our items, the one of theirs that has all of its names that are on sale."""
    on_sale = {item for name, item in ours.items() if supports.get(name)}
    matches: dict[int, set[int]] = {}
    for name, item in ours.items():
        if supports.get(name) or (item not in on_sale and name in theirs):
            matches.setdefault(item, set()).add(theirs.get(name, -1))
    return {item: min(found) for item, found in matches.items() if len(found) == 1}


def _subsets(items: Itemset, prefixes: set[Itemset]) -> list[Itemset]:
    found: list[Itemset] = [()]
    for item in items:
        found += [longer for subset in found if (longer := (*subset, item)) in prefixes]
    return found


def _implies(given: Target, wanted: Target, same_items: bool, transactions: int) -> bool:
    """`given` is a target of the same items, or of a subset of them."""
    if given == Count(1):
        return True
    if isinstance(given, Confidence) and isinstance(wanted, Confidence):
        return same_items and given.antecedent == wanted.antecedent and given.value <= wanted.value
    if isinstance(given, Confidence | Chance) or isinstance(wanted, Confidence | Chance):
        return False
    if type(given) is type(wanted):
        return given.value <= wanted.value
    return given.among(transactions) <= wanted.among(transactions)
