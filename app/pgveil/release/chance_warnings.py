"""What a run says when "chance" is out of reach, or costs an item nearly all its rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pgveil.hiding.planner.result import Shortfall
from pgveil.policy import Chance, Policy
from pgveil.suggest import some
from pgveil.summary import GroupEffect

_NEARLY_ALL = 0.8
_FEW_ROWS = 20


def out_of_reach(policy: Policy, shortfalls: Sequence[Shortfall]) -> Iterator[str]:
    by_cause = sorted((one for one in shortfalls if one.needs_hiding), key=lambda s: s.already_out)
    for already_out, group in groupby(by_cause, lambda shortfall: shortfall.already_out):
        places = list(dict.fromkeys(f"{policy.patterns[s.pattern].label} by {s.by}" for s in group))
        cause = (
            "Rows that are already published show this, and none is taken back for it."
            if already_out
            else "Either the source has a hole there, or the rows that would hide it may not go: "
            "they are protected, a transaction's last, or needed by another target."
        )
        yield f'"chance" holds overall, but a reader can still tell {some(places, "; ")}. {cause}'


def nearly_gone(policy: Policy, effects: Sequence[GroupEffect]) -> Iterator[str]:
    if not any(Chance() in pattern.targets for pattern in policy.patterns):
        return
    if found := [
        f"{one.label} ({one.deletions / one.rows:.0%})"
        for one in effects
        if _FEW_ROWS <= one.rows <= one.deletions / _NEARLY_ALL
    ]:
        yield (
            f"These items lose nearly all their rows: {some(found, '; ')}. A reader who knows how "
            "well they sell will notice. To spare one, give it a sensitivity of 0."
        )
