"""What the victims amount to, for the summary."""

from collections.abc import Iterator
from dataclasses import replace

from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import Items
from pgveil.guarantees.revealing_columns import find_revealing_columns
from pgveil.hiding.planner.inputs import PlannerInputs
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

_SAMPLE = 2_000  # transactions


def describe(
    summary: Summary, items: Items, inputs: PlannerInputs, decision: Decision, shown: set[Column]
) -> None:
    """`shown` are the columns that some view has."""
    dataset, named = items.dataset, items.named
    _patterns(summary, inputs.policy, decision)
    _items(summary, items)
    effects = list(_by_policy_item(summary, items))
    summary.groups = [one for one in effects if one.group in named.groups]
    summary.sanitization_rate = sanitization_rate(decision.useful_deletions, summary.patterns)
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
    summary.warnings += out_of_reach(inputs.policy, decision.shortfalls)
    summary.warnings += nearly_gone(inputs.policy, effects)
    if gone := _gone(named, inputs):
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


def _gone(named: NamedPolicy, inputs: PlannerInputs) -> list[str]:
    absent = set(map(named.identity, named.hide.absent))
    return [
        named.places[name]
        for name, support in zip(named.policy.items, inputs.item_supports, strict=True)
        if not support and named.identity(name) not in absent
    ]


def _patterns(summary: Summary, policy: Policy, decision: Decision) -> None:
    summary.patterns = [
        PatternEffect(
            pattern.label,
            policy.names(pattern.items),
            targets=list(map(str, pattern.targets)),
            support_before=decision.supports_before[number],
            support_after=decision.supports[number],
            already_out=decision.already_out[number],
            left_alone=decision.supports_before[number] == decision.supports[number],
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


def _items(summary: Summary, items: Items) -> None:
    dataset, named = items.dataset, items.named
    places = [named.places[name] for name in named.policy.items]
    lines = _lines(dataset)
    kept_deleted = withheld = 0
    for name, deletions, new, retracted in dataset.execute("victims.by_item"):
        label = next(
            (places[n] for n in items.restrictive.get(name, ())), "an item of an earlier pattern"
        )
        summary.victims.append(
            ItemEffect(label, name, deletions, *lines.get(name, (deletions, {})))
        )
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


def _lines(dataset: Dataset) -> dict[str, tuple[int, dict[str, str]]]:
    """For each item, the lines that go and the sums of their quantities."""
    if not dataset.shape.columns:
        return {}
    totals = sums.of_rows(dataset, sums.quantities(dataset), dataset.compose("fragment.victims"))
    return {
        item: (total.lines, {name: f"{t:f}" for name, t in total.sums.items() if t is not None})
        for item, total in totals.items()
    }


def _revealing_columns(dataset: Dataset, shown: set[Column]) -> list[str]:
    columns = tuple(column for column in dataset.shape.columns if column in shown)
    dataset = dataset.shaped(replace(dataset.shape, columns=columns))
    sample = dataset.execute("victims.sample_lines", {"transactions": _SAMPLE})
    return [
        f'The released column "{name}" would show where rows were deleted: {reason}. '
        "Take it out of `columns`."
        for name, reason in find_revealing_columns(
            [column.name for column in columns], sample.fetchall()
        )
    ]
