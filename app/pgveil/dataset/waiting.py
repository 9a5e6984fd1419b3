"""An item that the product list lacks could be in any group, so its new rows wait."""

from pgveil.dataset.items import Items


def reconsider(items: Items) -> None:
    items.dataset.execute("waiting.reconsider", {"unlisted": items.unlisted})


def find(items: Items, *, has_ledger: bool) -> dict[str, int]:
    """Return the waiting rows of each item."""
    dataset = items.dataset
    dataset.execute("waiting.forget_pending" if has_ledger else "waiting.forget_all")
    if not items.unlisted:
        return {}
    rows = dataset.field("transaction_items" + " of pending" * has_ledger)
    dataset.execute("waiting.find", {"unlisted": items.unlisted}, rows=rows)
    dataset.execute("waiting.spare_settled" if has_ledger else "waiting.make_pending")
    return dict(dataset.execute("waiting.by_item").fetchall())
