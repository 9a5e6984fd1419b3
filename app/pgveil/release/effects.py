"""What the victims amount to, for the summary."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import Items
from pgveil.dataset.working_set import WorkingSet
from pgveil.guarantees.revealing_columns import find_revealing_columns
from pgveil.hiding.planner.result import Decision
from pgveil.patterns.change import PolicyChange
from pgveil.patterns.group_checks import listed_twice
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.policy import Policy
from pgveil.release import sums
from pgveil.release.chance_warnings import nearly_gone, out_of_reach
from pgveil.shape import Column
from pgveil.suggest import counted
from pgveil.summary import GroupEffect, ItemEffect, PatternEffect, Summary, sanitization_rate


def describe(
    summary: Summary, items: Items, working: WorkingSet, decision: Decision, shown: set[Column]
) -> None:
    """`shown` are the columns that some view has."""
    dataset, named, policy = items.dataset, items.named, items.named.policy
    _patterns(summary, policy, decision, working.outside.source)
    _items(summary, items, working)
    effects = list(_by_policy_item(summary, items))
    summary.groups = [one for one in effects if one.group in named.groups]
    summary.sanitization_rate = sanitization_rate(
        working.useful_deletions(decision), summary.patterns
    )
    summary.dissimilarity = summary.deletions / summary.rows
    summary.lower_bound, summary.proven = decision.lower_bound, decision.proven
    if decision.proven is False:
        summary.warnings.append(
            "`fewest` could not prove this plan the least. No plan's new deletions weigh less "
            f"than {decision.lower_bound:,.10g}."
        )
    if summary.already_out:
        counts = [f"{p.label}: {p.already_out:,}" for p in summary.patterns if p.already_out]
        summary.warnings.append(
            f"{summary.already_out:,} published rows have to go for the release to meet its "
            "targets. They are already out: old copies still show them. Occurrences taken back, "
            f"by pattern: {', '.join(counts)}."
        )
    summary.warnings += out_of_reach(policy, decision.shortfalls)
    summary.warnings += nearly_gone(policy, effects)
    if gone := _gone(named, items.policy_supports):
        summary.warnings.append(
            f"The source no longer holds {', '.join(gone)}. If such an item has a new name, list "
            "both in hide.same; if it is no longer on sale, list it in hide.absent."
        )
    summary.warnings += listed_twice(items.membership)
    if shown:
        summary.warnings += _revealing_columns(dataset, shown)


def products_that_left(change: PolicyChange | None) -> Iterator[str]:
    if change is not None and change.left:
        yield (
            f"The product list has taken {counted(change.left, 'item')} out of the patterns' "
            "groups. Their earlier victims stay deleted, and their new rows go out."
        )


def _gone(named: NamedPolicy, supports: list[int]) -> list[str]:
    absent = set(map(named.identity, named.hide.absent))
    return [
        named.places[name]
        for name, support in zip(named.policy.items, supports, strict=True)
        if not support and named.identity(name) not in absent
    ]


def _patterns(
    summary: Summary, policy: Policy, decision: Decision, outside: Mapping[int, int]
) -> None:
    before = [support + outside[number] for number, support in enumerate(decision.supports_before)]
    summary.patterns = [
        PatternEffect(
            pattern.label,
            policy.names(pattern.items),
            targets=list(map(str, pattern.targets)),
            support_before=before[number],
            support_after=decision.supports[number],
            already_out=decision.already_out[number],
            left_alone=before[number] == decision.supports[number],
        )
        for number, pattern in enumerate(policy.patterns)
    ]


def _by_policy_item(summary: Summary, items: Items) -> Iterator[GroupEffect]:
    deletions = {one.item: one.deletions for one in summary.victims}
    policy, places = items.named.policy, items.named.places
    for name, members, rows in zip(
        policy.items, items.resolved.members, items.policy_supports, strict=True
    ):
        gone = sum(deletions.get(member, 0) for member in members)
        yield GroupEffect(places[name], name, len(items.on_sale.intersection(members)), rows, gone)


def _items(summary: Summary, items: Items, working: WorkingSet) -> None:
    dataset, named = items.dataset, items.named
    places = [named.places[name] for name in named.policy.items]
    totals = dict(working.outside.victims)
    for name, total in sums.totals(dataset, "working.keep_victims", working.quantities).items():
        totals[name] = total.plus(totals[name]) if name in totals and totals[name].rows else total
    tonight = {name: counts for name, *counts in dataset.execute("victims.new_by_item")}
    kept_deleted = withheld = 0
    for name in sorted((n for n in totals if totals[n].rows), key=lambda n: (-totals[n].rows, n)):
        deletions, (new, retracted) = totals[name].rows, tonight.get(name, (0, 0))
        added = {quantity: f"{t:f}" for quantity, t in totals[name].sums.items() if t is not None}
        label = next(
            (places[n] for n in items.restrictive.get(name, ())), "an item of an earlier pattern"
        )
        summary.victims.append(ItemEffect(label, name, deletions, totals[name].lines, added))
        summary.deletions += deletions
        summary.new_deletions += new
        summary.already_out += retracted
        if not items.membership.sensitivity(name):
            kept_deleted += deletions - new
            withheld += new
    summary.protected_deletions = kept_deleted + withheld
    if kept_deleted:
        summary.warnings.append(
            f"{kept_deleted:,} earlier victims have sensitivity 0. They stay deleted: beside an "
            "old copy they would show a pattern."
        )
    if withheld:
        summary.warnings.append(
            f"{withheld:,} rows of sensitivity 0 are withheld, since secrecy comes first. Each "
            "completes a pattern whose other items are already out or protected too."
        )


def _revealing_columns(dataset: Dataset, shown: set[Column]) -> list[str]:
    columns = tuple(column for column in dataset.shape.columns if column in shown)
    dataset = dataset.shaped(replace(dataset.shape, columns=columns))
    sample = [(number, *values) for number, _, *values in sums.sample_lines(dataset)]
    return [
        f'The released column "{name}" would show where rows were deleted: {reason}. '
        "Take it out of `columns`."
        for name, reason in find_revealing_columns([column.name for column in columns], sample)
    ]
