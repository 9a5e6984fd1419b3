"""The recount that stands between any strategy and the release."""

from psycopg.sql import Composable

from pgveil.errors import GuaranteeError
from pgveil.store.policies import Installed
from pgveil.store.workspace import Workspace

_LISTED = 10


def recount(workspace: Workspace, installed: Installed, rows: Composable) -> list[int]:
    """Each pattern's support among rows of (key, item), provided that all meet their targets."""
    names = {"names": [spelling.name for spelling in installed.spellings if spelling.support]}
    restrictive = workspace.compose("verify.restrictive_rows", rows=rows)
    workspace.execute("verify.count", names, rows=restrictive)
    verdicts = workspace.execute("verify.judge", rows=rows).fetchall()
    missed = [
        f"{pattern.label} (support {support:,})"
        for pattern, (_, support, met) in zip(installed.policy.patterns, verdicts, strict=True)
        if not met
    ]
    if missed:
        raise GuaranteeError(
            f"The recount found {len(missed):,} patterns over their targets, so nothing was "
            f"published: {', '.join(missed[:_LISTED])}. This is a fault in pgveil. Please report "
            "it, and try another strategy meanwhile."
        )
    return [support for _, support, _ in verdicts]
