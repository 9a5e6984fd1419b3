"""Hidden or not published: the recount that stands between every strategy and the release."""

from psycopg.sql import SQL, Composable, Composed

from pgveil.dataset.dataset import Dataset
from pgveil.errors import GuaranteeError
from pgveil.policy import Chance, Policy

_LISTED = 10
# The planner reports a cut that expects 5 and is 3 standard deviations off, so these leave it room.
_BEYOND_NOISE = {"least_expected": 5.5, "deviations": 3.25}


def recount(dataset: Dataset, policy: Policy, upcoming: Composable) -> list[int]:
    """Each pattern's support in the release to come, provided that all meet their targets."""
    dataset.execute("recount.gather", _items(dataset), upcoming=upcoming)
    verdicts = dataset.execute("recount.judge", upcoming=upcoming).fetchall()
    missed = [
        f"{pattern.label} (support {support:,})"
        for pattern, (support, met) in zip(policy.patterns, verdicts, strict=True)
        if not met
    ]
    _refuse(missed, "over their targets")
    return [support for support, _ in verdicts]


def recount_cuts(
    dataset: Dataset, policy: Policy, upcoming: Composable, reported: set[int], *, has_ledger: bool
) -> None:
    """A chance target must hold in every cut, unless the planner has reported that it does not."""
    from pgveil.dataset.cuts import cut_columns  # NumPy, which an idle night does not need

    if not any(Chance() in pattern.targets for pattern in policy.patterns):
        return
    texts = [dataset.compose("fragment.least_text", column=c) for c, _ in cut_columns(dataset)]
    cuts = [dataset.compose("fragment.cuts_of_column", text=text) for text in texts]
    new = dataset.compose("fragment.new_transactions" if has_ledger else "fragment.no_transactions")
    and_cuts = Composed([SQL(" || ") + cut for cut in cuts])
    dataset.execute(
        "recount.gather_cuts", _items(dataset), upcoming=upcoming, and_cuts=and_cuts, key_table=new
    )
    apart = dataset.column("recount.judge_cuts", _BEYOND_NOISE)
    _refuse(
        [policy.patterns[p].label for p in apart if p not in reported], "far from chance in a cut"
    )


def _items(dataset: Dataset) -> dict[str, object]:
    found = dataset.execute("recount.names").fetchall()
    names, numbers, rarest, shortest = ([row[place] for row in found] for place in range(4))
    least = min(shortest, default=1)
    # As a constant of the item's own type, the list is hashed and not searched for every row.
    return {
        "typed_names": sorted(set(names)),
        "names": names,
        "numbers": numbers,
        "rarest": rarest,
        "shortest": least,
    }


def _refuse(missed: list[str], how: str) -> None:
    if missed:
        raise GuaranteeError(
            f"The recount found {len(missed):,} patterns {how}, so nothing was published: "
            f"{', '.join(missed[:_LISTED])}. This is a fault in pgveil. Please report it, and try "
            "another strategy meanwhile."
        )
