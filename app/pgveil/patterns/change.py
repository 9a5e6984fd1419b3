"""Which patterns of one policy another does not hide as well. No database."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pgveil.policy import Chance, Confidence, Count, Itemset, Policy, Target

# A group may lose products without a hold, unless they are more than all of these.
FEW_PRODUCTS, FEW_ROWS, FEW_OF_ITS_ROWS = 1, 100, 0.25


@dataclass(frozen=True)
class ResolvedPolicy:
    """A policy, with what each of its items stands for in the source."""

    policy: Policy
    members: Sequence[Collection[str]]  # a group's members, or an item's spellings
    definitions: Sequence[str | None]  # of the groups

    @property
    def groups(self) -> dict[str, Collection[str]]:
        rows = zip(self.policy.items, self.members, self.definitions, strict=True)
        return {name: members for name, members, definition in rows if definition}


@dataclass(frozen=True)
class PolicyChange:
    loosened: list[tuple[str, list[str]]]  # the label and the items of each such old pattern
    tightened: list[int]  # the numbers of the new patterns that ask for more than the old did
    widened: list[int]  # of the other patterns, in which a group has gained a product
    left: int  # the products on sale that the product list has taken out of a group

    def __bool__(self) -> bool:
        return bool(self.loosened or self.tightened)


NO_CHANGE = PolicyChange([], [], [], 0)


def compare(
    old: ResolvedPolicy, new: ResolvedPolicy, supports: Mapping[str, int], transactions: int
) -> PolicyChange:
    """A count and a percentage are compared on today's number of transactions."""
    same = _same_groups(old, new)
    left = {ours: set(old.members[ours]).difference(new.members[same[ours]]) for ours in same}
    kept = {ours: same[ours] for ours in same if _are_few(left[ours], old.members[ours], supports)}
    forward, back = _containing(old, new, supports), _containing(new, old, supports)
    missing = _not_covered(old.policy, new.policy, forward | kept, transactions)
    loosened = [old.policy.patterns[number] for number in missing]
    as_defined = back | {theirs: ours for ours, theirs in same.items()}
    tightened = list(_not_covered(new.policy, old.policy, as_defined, transactions))
    widened = set(_not_covered(new.policy, old.policy, back, transactions)).difference(tightened)
    return PolicyChange(
        [(pattern.label, old.policy.names(pattern.items)) for pattern in loosened],
        tightened,
        sorted(widened),
        sum(bool(supports.get(name)) for name in set[str]().union(*left.values())),
    )


def _same_groups(old: ResolvedPolicy, new: ResolvedPolicy) -> dict[int, int]:
    """The groups that the job defines as before. Only the product list can have changed them."""
    ours, theirs = (list(zip(p.policy.items, p.definitions, strict=True)) for p in (old, new))
    numbers = {group: number for number, group in enumerate(theirs) if group[1]}
    return {number: numbers[group] for number, group in enumerate(ours) if group in numbers}


def _are_few(left: set[str], members: Collection[str], supports: Mapping[str, int]) -> bool:
    rows, every = (sum(supports.get(name, 0) for name in names) for names in (left, members))
    return len(left) <= FEW_PRODUCTS or rows <= max(FEW_ROWS, FEW_OF_ITS_ROWS * every)


def _not_covered(
    ours: Policy, theirs: Policy, same: Mapping[int, int], transactions: int
) -> Iterator[int]:
    targets = {pattern.items: pattern.targets for pattern in theirs.patterns}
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

    for number, pattern in enumerate(ours.patterns):
        if not all(covered(translated(pattern.items), target) for target in pattern.targets):
            yield number


def _containing(
    ours: ResolvedPolicy, theirs: ResolvedPolicy, supports: Mapping[str, int]
) -> dict[int, int]:
    """For each of our items, the narrowest of theirs that has all its members that are on sale."""
    numbers = defaultdict(set)
    for number, name in enumerate(theirs.policy.items):
        for member in (name, *theirs.members[number]):
            numbers[member].add(number)
    found = {}
    for number, name in enumerate(ours.policy.items):
        names = [name, *ours.members[number]]
        wanted = [one for one in names if supports.get(one)] or [n for n in names if n in numbers]
        if wanted and (both := set.intersection(*(numbers.get(one, set()) for one in wanted))):
            found[number] = min(
                both, key=lambda n: (theirs.policy.items[n] != name, len(theirs.members[n]), n)
            )
    return found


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
