"""Hidden or not published: the recount that stands between every strategy and the release."""

from psycopg.sql import Composable

from pgveil.dataset.dataset import Dataset
from pgveil.errors import GuaranteeError
from pgveil.policy import Policy

_LISTED = 10


def recount(dataset: Dataset, policy: Policy, upcoming: Composable) -> list[int]:
    """Each pattern's support in the release to come, provided that all meet their targets."""
    found = dataset.execute("recount.names").fetchall()
    names, numbers, rarest, shortest = ([row[place] for row in found] for place in range(4))
    items = {
        "names": names,
        "numbers": numbers,
        "rarest": rarest,
        "shortest": min(shortest, default=1),
    }
    dataset.execute("recount.gather", items, upcoming=upcoming)
    verdicts = dataset.execute("recount.judge", upcoming=upcoming).fetchall()
    missed = [
        f"{pattern.label} (support {support:,})"
        for pattern, (support, met) in zip(policy.patterns, verdicts, strict=True)
        if not met
    ]
    if missed:
        raise GuaranteeError(
            f"The recount found {len(missed):,} patterns over their targets, so nothing was "
            f"published: {', '.join(missed[:_LISTED])}. This is a fault in pgveil. Please report "
            "it, and try another strategy meanwhile."
        )
    return [support for support, _ in verdicts]
