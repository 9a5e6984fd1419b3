"""From the job's patterns, rules and sensitivities to a policy."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import Path

from pgveil import limits
from pgveil.errors import InputError
from pgveil.job.model import Hide, Job
from pgveil.job.source import Source
from pgveil.policy import Chance, Confidence, Itemset, Pattern, Policy, Target, Threshold
from pgveil.suggest import fold


@dataclass(frozen=True)
class Secret:
    """A pattern or rule as the job gives it."""

    label: str
    items: tuple[str, ...]
    below: Threshold | Chance | None
    confidence: Fraction | None = None
    antecedent: tuple[str, ...] = ()


@dataclass(frozen=True)
class Brief:
    """All that a job says about hiding, checked as far as it can be without the data."""

    hide: Hide
    policy: Policy
    places: dict[str, str]  # for each restrictive item, where the job first names it
    listed: tuple[str, ...]  # the items in [sensitivity]
    protected: frozenset[str]  # the identities of those at 0
    spelling: Callable[[str], str]  # equal for spellings of one name
    identity: Callable[[str], str]  # equal for names that the job treats as one item
    secrets: list[Secret]
    sensitivity: Mapping[str, Fraction]
    has_synonyms: bool

    def names(self) -> list[str]:
        """Every item that the job names."""
        in_patterns = (name for secret in self.secrets for name in secret.items)
        others = chain(self.listed, self.hide.absent, *self.hide.same)
        return list(dict.fromkeys(chain(in_patterns, others)))

    def given_equal(self, equal: Sequence[Sequence[str]]) -> "Brief":
        """The same, where the database calls the names in each list equal."""
        return _brief(self.hide, self.secrets, self.sensitivity, equal) if equal else self


def read_brief(job: Job) -> Brief:
    if job.hide is None:
        raise InputError("The job has no [hide] table. Add one with `below` and `patterns`.")
    if job.hide.strategy == "preserve" and job.mining.min_support is None:
        raise InputError(
            'The strategy "preserve" needs to know what to keep. Set min_support in [mining].'
        )
    secrets = list(_secrets(job.hide, job.source))
    _check_count(len(secrets))
    return _brief(job.hide, secrets, job.sensitivity, ())


def _brief(
    hide: Hide,
    secrets: list[Secret],
    sensitivity: Mapping[str, Fraction],
    equal: Sequence[Sequence[str]],
) -> Brief:
    spelling = _joining(fold if hide.variants == "same" else str, equal)
    listed = [name for names in hide.same for name in set(map(spelling, names))]
    if len(set(listed)) < len(listed):
        raise InputError("hide.same has an item in two lists. Put all its names in one.")
    identity = _joining(spelling, hide.same)
    first: dict[str, tuple[str, str]] = {}
    for secret in secrets:
        for position, name in enumerate(secret.items):
            first.setdefault(identity(name), (name, f"{secret.label}[{position}]"))
    places = dict(first.values())
    items = tuple(sorted(places, key=ascending))
    numbers = {identity(name): number for number, name in enumerate(items)}
    by_cost = sorted(sensitivity.items(), key=lambda entry: -entry[1])
    costs = {identity(name): cost for name, cost in by_cost}  # of two spellings, the lower

    def itemset(names: tuple[str, ...]) -> Itemset:
        return tuple(sorted({numbers[identity(name)] for name in names}))

    sensitivities = tuple(costs.get(identity(name), Fraction(1)) for name in items)
    policy = Policy(items, sensitivities, _patterns(secrets, itemset))
    for pattern in policy.patterns:
        _check_pattern(policy, pattern)
    protected = frozenset(name for name, cost in costs.items() if not cost)
    has_synonyms = bool(equal or hide.same) or hide.variants == "same"
    names = spelling, identity
    return Brief(
        hide,
        policy,
        places,
        tuple(sensitivity),
        protected,
        *names,
        secrets,
        sensitivity,
        has_synonyms,
    )


def ascending(name: str) -> tuple[bool, Decimal, str]:
    """The round robin's order: numbers first, by value; then by code point."""
    is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name)
    return not is_number, Decimal(name if is_number else 0), name


def _joining(
    spelling: Callable[[str], str], lists: Sequence[Sequence[str]]
) -> Callable[[str], str]:
    """As `spelling`, and also equal for the names in each list."""
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        name = spelling(name)
        while name in leaders:
            name = leaders[name]
        return name

    for first, *others in lists:
        leaders |= {other: leader(first) for other in set(map(leader, others)) - {leader(first)}}
    return leader if leaders else spelling


def _secrets(hide: Hide, source: Source) -> Iterator[Secret]:
    for index, pattern in enumerate(hide.patterns):
        yield Secret(f"hide.patterns[{index}]", pattern.items, pattern.below or hide.below)
    for index, rule in enumerate(hide.rules):
        below = rule.below or (None if rule.confidence_below else hide.below)
        items = rule.antecedent + rule.consequent
        yield Secret(f"hide.rules[{index}]", items, below, rule.confidence_below, rule.antecedent)
    if hide.file:
        for line, items in _filed(hide.file, hide.encoding, source):
            yield Secret(f"hide.file:{line}", items, hide.below)


def _filed(path: Path, encoding: str, source: Source) -> list[tuple[int, tuple[str, ...]]]:
    """SPMF writes rules by number even where its source file names the items."""
    from pgveil.files.reader import item_names
    from pgveil.files.rules import read_patterns

    found = read_patterns(path, encoding)
    if not all(item.isdecimal() for _, items in found for item in items):
        return found
    names = item_names(source)
    return [(line, tuple(names.get(item, item) for item in items)) for line, items in found]


def _patterns(
    secrets: list[Secret], itemset: Callable[[tuple[str, ...]], Itemset]
) -> tuple[Pattern, ...]:
    merged: dict[Itemset, tuple[str, dict[Target, None]]] = {}
    for secret in secrets:
        if not secret.below and not secret.confidence:
            raise InputError(
                f"hide.below is required, for {secret.label}. Write below = 1 to remove every "
                'occurrence, a count or a percentage to stay under it, or "chance".'
            )
        _, targets = merged.setdefault(itemset(secret.items), (secret.label, {}))
        if secret.below:
            targets[secret.below] = None
        if secret.confidence:
            targets[Confidence(secret.confidence, itemset(secret.antecedent))] = None
    return tuple(
        Pattern(items, tuple(targets), label) for items, (label, targets) in merged.items()
    )


def _check_count(count: int) -> None:
    if not count:
        raise InputError("[hide] names nothing to hide. Give `patterns`, `rules` or `file`.")
    if count > limits.PATTERN_COUNT:
        raise InputError(
            f"[hide] has {count:,} patterns; the limit is {limits.PATTERN_COUNT:,}. "
            "Leave out those that contain another: hiding a pattern hides its supersets."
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
