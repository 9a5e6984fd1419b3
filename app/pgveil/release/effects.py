"""What the victims amount to, for the summary."""

from psycopg.sql import Literal

from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.hiding.planner.result import Decision
from pgveil.job.patterns import Brief
from pgveil.policy import Policy
from pgveil.release.telltales import NUMBER, find_telltales
from pgveil.store.workspace import Workspace, trailing
from pgveil.summary import ItemEffect, PatternEffect, Summary, sanitization_rate

_SAMPLE = 2_000  # transactions


def describe(
    summary: Summary,
    workspace: Workspace,
    brief: Brief,
    situation: PlannerInputs,
    decision: Decision,
) -> None:
    _patterns(summary, situation.policy, decision)
    _items(summary, workspace, brief)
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
    if gone := _gone(brief, situation):
        summary.warnings.append(
            f"The source no longer holds {', '.join(gone)}. If such an item has a new name, list "
            "both in hide.same; if it is no longer on sale, list it in hide.absent."
        )
    if workspace.shape.columns:
        summary.warnings += _telltales(workspace)


def _gone(brief: Brief, situation: PlannerInputs) -> list[str]:
    absent = set(map(brief.identity, brief.hide.absent))
    return [
        brief.places[name]
        for name, support in zip(brief.policy.items, situation.item_supports, strict=True)
        if not support and brief.identity(name) not in absent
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


def _items(summary: Summary, workspace: Workspace, brief: Brief) -> None:
    places = {brief.identity(name): place for name, place in brief.places.items()}
    lines = _lines(workspace)
    kept_deleted = withheld = 0
    for name, deletions, new, retracted in workspace.execute("victims.by_item"):
        label = places.get(brief.identity(name), "an item of an earlier pattern")
        summary.victims.append(
            ItemEffect(label, name, deletions, *lines.get(name, (deletions, {})))
        )
        summary.deletions += deletions
        summary.new_deletions += new
        summary.already_out += retracted
        if brief.identity(name) in brief.protected:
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


def _lines(workspace: Workspace) -> dict[str, tuple[int, dict[str, str]]]:
    """For each item, the lines that go and the sums of their numeric columns."""
    columns = workspace.shape.columns
    if not columns:
        return {}
    sums = trailing(
        workspace.compose("victims.sum", column=column.stored_as, number=Literal(NUMBER))
        for column in columns
    )
    return {
        name: (
            lines,
            {c.name: f"{t:f}" for c, t in zip(columns, totals, strict=True) if t is not None},
        )
        for name, lines, *totals in workspace.execute("victims.lines_by_item", and_sums=sums)
    }


def _telltales(workspace: Workspace) -> list[str]:
    columns = workspace.shape.columns
    sample = workspace.execute("victims.sample_lines", {"transactions": _SAMPLE})
    return [
        f'The released column "{name}" would show where rows were deleted: {reason}. '
        "Take it out of release.columns."
        for name, reason in find_telltales([column.name for column in columns], sample.fetchall())
    ]
