"""What the victims amount to, for the summary."""

from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import Items
from pgveil.guarantees.revealing_columns import find_revealing_columns
from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.hiding.planner.result import Decision
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.policy import Policy
from pgveil.release import sums
from pgveil.release.chance_warnings import nearly_gone, out_of_reach
from pgveil.summary import ItemEffect, PatternEffect, Summary, sanitization_rate

_SAMPLE = 2_000  # transactions


def describe(summary: Summary, items: Items, inputs: PlannerInputs, decision: Decision) -> None:
    dataset, named = items.dataset, items.named
    _patterns(summary, inputs.policy, decision)
    _items(summary, dataset, named)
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
    summary.warnings += nearly_gone(inputs.policy, summary.victims, items.supports)
    if gone := _gone(named, inputs):
        summary.warnings.append(
            f"The source no longer holds {', '.join(gone)}. If such an item has a new name, list "
            "both in hide.same; if it is no longer on sale, list it in hide.absent."
        )
    if dataset.shape.columns:
        summary.warnings += _revealing_columns(dataset)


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


def _items(summary: Summary, dataset: Dataset, named: NamedPolicy) -> None:
    places = {named.identity(name): place for name, place in named.places.items()}
    lines = _lines(dataset)
    kept_deleted = withheld = 0
    for name, deletions, new, retracted in dataset.execute("victims.by_item"):
        label = places.get(named.identity(name), "an item of an earlier pattern")
        summary.victims.append(
            ItemEffect(label, name, deletions, *lines.get(name, (deletions, {})))
        )
        summary.deletions += deletions
        summary.new_deletions += new
        summary.already_out += retracted
        if named.identity(name) in named.protected:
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
            f"{withheld:,} new rows of sensitivity 0 are withheld: each would complete a pattern "
            "whose other items are already out, so nothing else could hide it."
        )


def _lines(dataset: Dataset) -> dict[str, tuple[int, dict[str, str]]]:
    """For each item, the lines that go and the sums of their quantities."""
    if not dataset.shape.columns:
        return {}
    totals = sums.of_rows(dataset, sums.quantities(dataset), dataset.field("tmp.victims"))
    return {
        item: (total.lines, {name: f"{t:f}" for name, t in total.sums.items() if t is not None})
        for item, total in totals.items()
    }


def _revealing_columns(dataset: Dataset) -> list[str]:
    columns = dataset.shape.columns
    sample = dataset.execute("victims.sample_lines", {"transactions": _SAMPLE})
    return [
        f'The released column "{name}" would show where rows were deleted: {reason}. '
        "Take it out of release.columns."
        for name, reason in find_revealing_columns(
            [column.name for column in columns], sample.fetchall()
        )
    ]
