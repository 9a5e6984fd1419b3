"""Keeping track of published rows as they leave the source and come back to it."""

from pgveil.store.records import Published
from pgveil.store.workspace import Workspace


def find_returned(workspace: Workspace, past: Published) -> None:
    changed = workspace.within("transactions", None if past.stale else "pending")
    workspace.execute("ledger.find_returned", changed=changed)


def follow_source(workspace: Workspace, past: Published) -> int:
    """Recall the rows that are back and remember those that go. Return the number that go."""
    scope, run = None if past.stale else "pending", {"run": past.run}
    workspace.execute("ledger.recall_returned", run)
    workspace.worn |= {"ledger", "departed"}
    published, source = (workspace.within(t, scope) for t in ("release", "transaction_items"))
    return int(workspace.row("ledger.remember_leaving", run, published=published, source=source)[0])
