"""From the job's patterns, rules and sensitivities to a policy."""

import hmac
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import chain

from pgveil import limits
from pgveil.errors import InputError
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.job.groups import Group
from pgveil.job.model import Hide, Job
from pgveil.patterns.listed import ListedPattern, list_patterns
from pgveil.policy import (
    Chance,
    Confidence,
    Itemset,
    Pattern,
    Policy,
    Target,
    target_rows,
)
from pgveil.suggest import fold


@dataclass(frozen=True)
class NamedPolicy:
    """The policy, with the names that the job gives its items. It knows nothing of the data."""

    job: Job
    hide: Hide
    listed: list[ListedPattern]
    policy: Policy
    places: dict[str, str]  # for each restrictive item, where the job first names it
    groups: dict[str, Group]  # those that the job uses
    sensitivities: dict[str, Fraction]  # those that the job gives, by identity
    spelling: Callable[[str], str]  # equal for spellings of one name
    identity: Callable[[str], str]  # equal for names that the job treats as one item
    warnings: tuple[str, ...] = ()

    @property
    def has_synonyms(self) -> bool:
        return self.identity is not str

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each of the policy's items, by its identity."""
        return {self.identity(name): number for number, name in enumerate(self.policy.items)}

    @property
    def restrictive_groups(self) -> dict[str, Group]:
        return {name: group for name, group in self.groups.items() if name in self.places}

    @property
    def product_columns(self) -> set[str]:
        return {column for group in self.groups.values() for column in group.where}

    def item_places(self) -> dict[str, str]:
        """Where the job names each item that must be in the source."""
        places = dict.fromkeys(chain(*self.hide.same), "hide.same")
        places |= dict.fromkeys(chain(*(one.items for one in self.groups.values())), "[groups]")
        for number, partner in enumerate(self.job.partners):
            places |= dict.fromkeys(partner.holding, f"partners[{number}].holding")
        places |= dict.fromkeys(self.job.sensitivity, "[sensitivity]") | self.places
        return {name: place for name, place in places.items() if name not in self.groups}

    def names(self) -> list[str]:
        """Every item that the job names."""
        in_patterns = (name for pattern in self.listed for name in pattern.items)
        every = dict.fromkeys(chain(in_patterns, self.item_places(), self.hide.absent))
        return [name for name in every if name not in self.groups]

    def given_equal(self, equal: Sequence[Sequence[str]]) -> NamedPolicy:
        """The same, where the database calls the names in each list equal."""
        return _numbered(self.job, self.hide, self.listed, equal) if equal else self

    def hash(self, secret: bytes) -> str:
        """Salted, since a list of products is short enough to guess from."""
        return hmac.new(secret, self._text, "sha256").hexdigest()[:32]

    @cached_property
    def _text(self) -> bytes:
        hide, policy = self.hide, self.policy
        patterns = [(pattern.label, pattern.items) for pattern in policy.patterns]
        names = self.places, hide.variants, hide.same, hide.absent
        settings = hide.strategy, self.job.sensitivity, self.job.mining.min_support
        parts = patterns, list(target_rows(policy)), names, settings
        groups = {name: group.definition for name, group in self.groups.items()}
        return json.dumps([*parts, *[groups] * bool(groups)], default=str).encode()


def read_policy(job: Job) -> NamedPolicy:
    hide = job.hide
    if hide is None:
        raise InputError("The job has no [hide] table. Add one with `below` and `patterns`.")
    if STRATEGIES[hide.strategy].needs_itemsets and job.mining.min_support is None:
        raise InputError(
            f'The strategy "{hide.strategy}" needs to know what to keep. '
            "Set min_support in [mining]."
        )
    listed, warnings = list_patterns(job, hide)
    return replace(_numbered(job, hide, listed, ()), warnings=warnings)


def _numbered(
    job: Job, hide: Hide, listed: list[ListedPattern], equal: Sequence[Sequence[str]]
) -> NamedPolicy:
    spelling = _joining(fold if hide.variants == "same" else str, equal)
    same = [name for names in hide.same for name in set(map(spelling, names))]
    if len(set(same)) < len(same):
        raise InputError("hide.same has an item in two lists. Put all its names in one.")
    identity = _joining(spelling, hide.same)
    first: dict[str, tuple[str, str]] = {}
    for given in listed:
        for position, name in enumerate(given.items):
            first.setdefault(identity(name), (name, f"{given.label}[{position}]"))
    places = dict(first.values())
    items = tuple(sorted(places, key=ascending))
    numbers = {identity(name): number for number, name in enumerate(items)}
    by_cost = sorted(job.sensitivity.items(), key=lambda entry: -entry[1])
    costs = {identity(name): cost for name, cost in by_cost}  # of two spellings, the lower

    def itemset(names: tuple[str, ...]) -> Itemset:
        return tuple(sorted({numbers[identity(name)] for name in names}))

    sensitivities = tuple(costs.get(identity(name), Fraction(1)) for name in items)
    policy = Policy(items, sensitivities, _patterns(listed, itemset))
    for pattern in policy.patterns:
        _check_pattern(policy, pattern)
    groups = _used_groups(job, listed)
    if len(set(map(identity, groups))) < len(groups):
        raise InputError("The job treats the names of two groups as one. Rename one of them.")
    return NamedPolicy(job, hide, listed, policy, places, groups, costs, spelling, identity)


def _used_groups(job: Job, listed: list[ListedPattern]) -> dict[str, Group]:
    groups = dict(job.groups)
    for given in listed:
        for name in given.items if given.by else ():
            value = name.removeprefix(f"{given.by}=")
            groups.setdefault(name, Group(where={str(given.by): (value,)}))
    if any(item in groups for group in groups.values() for item in group.items):
        raise InputError("A group in [groups] lists another group. List its items, or its values.")
    in_patterns = (given.items for given in listed)
    used = set(chain(job.sensitivity, *in_patterns, *(one.holding for one in job.partners)))
    return {name: group for name, group in groups.items() if name in used}


def ascending(name: str) -> tuple[bool, Decimal, str]:
    """The round robin's order: numbers first, by value; then by code point."""
    is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name)
    return not is_number, Decimal(name if is_number else 0), name


def _joining(
    spelling: Callable[[str], str], lists: Sequence[Sequence[str]]
) -> Callable[[str], str]:
    """As `spelling`, and also equal for the names in each list."""
    joined_to: dict[str, str] = {}

    def root(name: str) -> str:
        name = spelling(name)
        while name in joined_to:
            name = joined_to[name]
        return name

    for first, *others in lists:
        joined_to |= {other: root(first) for other in set(map(root, others)) - {root(first)}}
    return root if joined_to else spelling


def _patterns(
    listed: list[ListedPattern], itemset: Callable[[tuple[str, ...]], Itemset]
) -> tuple[Pattern, ...]:
    merged: dict[Itemset, tuple[str, dict[Target, None]]] = {}
    for given in listed:
        if not given.below and not given.confidence:
            raise InputError(
                f"hide.below is required, for {given.label}. Write below = 1 to remove every "
                'occurrence, a count or a percentage to stay under it, or "chance".'
            )
        _, targets = merged.setdefault(itemset(given.items), (given.label, {}))
        if given.below:
            targets[given.below] = None
        if given.confidence:
            targets[Confidence(given.confidence, itemset(given.antecedent))] = None
    return tuple(
        Pattern(items, tuple(targets), label) for items, (label, targets) in merged.items()
    )


def _check_pattern(policy: Policy, pattern: Pattern) -> None:
    if len(pattern.items) > limits.PATTERN_LENGTH:
        fault = f"has more items than the limit of {limits.PATTERN_LENGTH}. Hide a part of it"
    elif not any(policy.sensitivities[item] for item in pattern.items):
        fault = "has nothing to delete: all its items have sensitivity 0. Raise one of them"
    elif len(pattern.items) == 1 and Chance() in pattern.targets:
        fault = 'has one item, so "chance" has no meaning. Give it a count or a percentage'
    elif pattern.items in pattern.parts():
        fault = "has no item in `then` that is not in `if`. Correct the rule"
    else:
        return
    names = ", ".join(policy.names(pattern.items))
    raise InputError(f"{pattern.label} {fault}.", named=f"{pattern.label} ({names}) {fault}.")
