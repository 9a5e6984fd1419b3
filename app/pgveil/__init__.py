"""Share transactions without revealing which products sell together.

Each function is the command of its name. It takes a job file, and returns what `--json` prints:

    summary = pgveil.run("shop.toml")
    print(summary.view, summary.deletions)
    assert pgveil.audit("shop.toml").findings.verdict == "hidden"

Every failure is a `PgveilError`.
"""

from pgveil.errors import (
    AlreadyRunningError,
    DatabaseError,
    GuaranteeError,
    HeldError,
    InputError,
    PgveilError,
)
lazy from pgveil.operations.audit import audit
lazy from pgveil.operations.export import export
lazy from pgveil.operations.mine import mine
lazy from pgveil.operations.plan import plan
lazy from pgveil.operations.purge import purge
lazy from pgveil.operations.run import run
lazy from pgveil.operations.status import status
lazy from pgveil.summary import Summary

__all__ = [
    "AlreadyRunningError",
    "DatabaseError",
    "GuaranteeError",
    "HeldError",
    "InputError",
    "PgveilError",
    "Summary",
    "audit",
    "export",
    "mine",
    "plan",
    "purge",
    "run",
    "status",
]
