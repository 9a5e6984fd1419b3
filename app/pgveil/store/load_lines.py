"""Loading lines that carry their own keys, by comparing each transaction with its last load."""

from psycopg.sql import Composable

from pgveil import limits
from pgveil.errors import InputError
from pgveil.store.tables import Tables


def load_lines(tables: Tables, incoming: Composable) -> int:
    """Load a relation as sql/source.sql describes it, and return its number of lines."""
    workspace = tables.workspace
    lines, largest = workspace.row("load.survey", incoming=incoming)
    if largest > limits.BASKET_SIZE:
        raise InputError(
            f"A transaction has {largest:,} lines; the limit is {limits.BASKET_SIZE:,}. "
            "Check that source.transaction names the order's key."
        )
    if tables.before is None or _remove_changed(tables):
        _add_changed(tables, incoming)
    if tables.before and workspace.execute("load.reposition").rowcount:
        workspace.worn.add("transactions")
    return int(lines)


def _remove_changed(tables: Tables) -> bool:
    workspace = tables.workspace
    changed, known, lines = workspace.row("load.find_changed")
    workspace.execute("load.note_pending")
    tables.expect(lines + known)
    if known:
        tables.tally(-1)
        if workspace.shape.columns:
            workspace.execute("load.remove_lines")
            workspace.worn.add("lines")
        workspace.execute("load.remove_transactions")
        workspace.worn |= {"transactions", "transaction_items"}
    return bool(changed)


def _add_changed(tables: Tables, incoming: Composable) -> None:
    workspace = tables.workspace
    (longest,) = workspace.row("load.find_new_items", incoming=incoming, changed=tables.changed)
    if longest > limits.ITEM_LENGTH:
        raise InputError(
            f"An item has {longest:,} characters; the limit is {limits.ITEM_LENGTH}. "
            "Check that source.item names the product's code or name."
        )
    workspace.execute("load.add_transactions", incoming=incoming, changed=tables.changed)
    if workspace.shape.columns:
        workspace.execute("load.add_lines", incoming=incoming, changed=tables.changed)
