"""Refusing a source whose old transactions are back under new keys, unknown to the ledger."""

from pgveil.database.statements import listed
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.guarantees.duplicate_transactions import suspicious_duplicates

_NEARLY_ALL = 0.9
_SEVERAL = 5


def refuse_renumbered_keys(dataset: Dataset, transactions_before: int) -> None:
    if dataset.shape.positional or not dataset.value("renumbering.any_before"):
        return
    dataset.execute("renumbering.find_rewritten")
    key = (dataset.compose("fragment.plain_text", column=c) for c, _ in dataset.shape.stored_keys)
    changed, duplicates, shifted, shifted_duplicates, respelt = map(
        int, dataset.row("renumbering.moved_transactions", columns=listed(key))
    )
    if (
        respelt
        or duplicates >= max(2, _NEARLY_ALL * max(changed, transactions_before))
        or shifted_duplicates >= max(_SEVERAL, _NEARLY_ALL * shifted)
        or (duplicates := _duplicates_beyond_chance(dataset, transactions_before))
    ):
        raise InputError(
            f"{duplicates:,} released transactions seem to be back under other keys, where the "
            "ledger cannot find their victims. Restore the keys: look for lost zeros, another time "
            "zone or rows numbered afresh. If they really are new transactions, set "
            "source.stable_keys = true."
        )


def _duplicates_beyond_chance(dataset: Dataset, transactions: int) -> int:
    """The second look reads the whole source, to leave out baskets that are simply bought often."""

    def look(distinctive: bool) -> int:
        turnover = dataset.execute("renumbering.turnover", {"distinctive": distinctive})
        return suspicious_duplicates(turnover.fetchall(), transactions)

    return look(distinctive=False) and look(distinctive=True)
