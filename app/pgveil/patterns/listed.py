"""The patterns and rules as the job file and its rule file list them."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from pgveil import limits
from pgveil.errors import InputError
from pgveil.job.model import Hide, Job
from pgveil.policy import (
    Chance,
    Threshold,
)
from pgveil.suggest import some
lazy from pgveil.files.reader import item_names
lazy from pgveil.files.rules.patterns import RuleFile, read_rules


@dataclass(frozen=True)
class ListedPattern:
    """A pattern or rule as the job lists it."""

    label: str
    items: tuple[str, ...]
    below: Threshold | Chance | None
    confidence: Fraction | None = None
    antecedent: tuple[str, ...] = ()
    by: str | None = None  # the product column whose values a rule file has as its items


def list_patterns(job: Job, hide: Hide) -> tuple[list[ListedPattern], tuple[str, ...]]:
    """With any warnings."""
    listed, skipped = list(_from_job(hide)), list[int]()
    if hide.file:
        found = read_rules(hide.file, hide.encoding, attributes=job.source.layout == "attributes")
        listed, skipped = [*listed, *_from_file(found, hide, job)], found.skipped
    _check_count(len(listed))
    warning = f"hide.file has rules with an empty side, skipped: line {some(map(str, skipped))}."
    return listed, (warning,) * bool(skipped)


def _from_job(hide: Hide) -> Iterator[ListedPattern]:
    for index, pattern in enumerate(hide.patterns):
        yield ListedPattern(f"hide.patterns[{index}]", pattern.items, pattern.below or hide.below)
    for index, rule in enumerate(hide.rules):
        below = rule.below or (None if rule.confidence_below else hide.below)
        items = rule.antecedent + rule.consequent
        yield ListedPattern(
            f"hide.rules[{index}]", items, below, rule.confidence_below, rule.antecedent
        )


def _from_file(found: RuleFile, hide: Hide, job: Job) -> Iterator[ListedPattern]:
    """SPMF writes rules by number even where its source file names the items."""
    is_numbered = all(item.isdecimal() for _, items in found.patterns for item in items)
    names = item_names(job.source) if is_numbered and not found.by else {}
    for line, items in found.patterns:
        if by := found.by.get(line):
            is_named = (item in job.groups or item.startswith(f"{by}=") for item in items)
            named = (
                item if it_is else f"{by}={item}"
                for item, it_is in zip(items, is_named, strict=True)
            )
        else:
            named = (names.get(item, item) for item in items)
        yield ListedPattern(f"hide.file:{line}", tuple(named), hide.below, by=by)


def _check_count(count: int) -> None:
    if not count:
        raise InputError("[hide] names nothing to hide. Give `patterns`, `rules` or `file`.")
    if count > limits.PATTERN_COUNT:
        raise InputError(
            f"[hide] has {count:,} patterns; the limit is {limits.PATTERN_COUNT:,}. "
            "Leave out those that contain another: hiding a pattern hides its supersets."
        )
