"""Loading lines that carry their own keys, by comparing each transaction with its last load."""

from psycopg.sql import Composable

from pgveil import limits
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.sources.writer import Writer


def load_lines(writer: Writer, incoming: Composable, *, is_part: bool = False) -> int:
    """Load the relation that sql/README.md calls {incoming}, and return its number of lines.

    If it `is_part` of the source, it stands only for the transactions in `tmp.read`.
    """
    dataset = writer.dataset
    if writer.before is None:
        return _add(writer, incoming)
    dataset.execute("load.survey", incoming=incoming)
    lines = _count_lines(dataset, "tmp.seen")
    if _remove_changed(writer, is_part):
        _add(writer, dataset.compose("fragment.changed_lines", incoming=incoming))
    dataset.execute("load.reposition")
    return lines


def _count_lines(dataset: Dataset, table: str) -> int:
    lines, largest = dataset.row("load.count_lines", table=dataset.field(table))
    if largest > limits.BASKET_SIZE:
        raise InputError(
            f"A transaction has {largest:,} lines; the limit is {limits.BASKET_SIZE:,}. "
            "Check that source.transaction names the order's key."
        )
    return int(lines)


def _remove_changed(writer: Writer, is_part: bool) -> bool:
    dataset = writer.dataset
    changed, known, lines = dataset.row(
        "load.find_changed", table=dataset.field("transactions" + " of tmp.read" * is_part)
    )
    dataset.execute("load.note_pending")
    writer.expect(lines + known)
    if known:
        writer.count(-1)
        if dataset.shape.columns:
            dataset.execute("load.remove_lines")
        dataset.execute("load.remove_transactions")
    return bool(changed)


def _add(writer: Writer, incoming: Composable) -> int:
    dataset = writer.dataset
    (longest,) = dataset.row("load.find_new_items", incoming=incoming)
    if longest > limits.ITEM_LENGTH:
        raise InputError(
            f"An item has {longest:,} characters; the limit is {limits.ITEM_LENGTH}. "
            "Check that source.item names the product's code or name."
        )
    dataset.execute("load.group_lines", incoming=incoming)
    lines = _count_lines(dataset, "tmp.baskets")
    dataset.execute("load.add_transactions")
    if dataset.shape.columns:
        dataset.execute("load.add_lines", incoming=incoming)
    return lines
