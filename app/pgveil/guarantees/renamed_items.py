"""Refusing a source that has renamed an item, whose victims the ledger would then miss."""

from pgveil.dataset.items import Items
from pgveil.errors import InputError


def refuse_renamed_items(items: Items) -> None:
    dataset, named = items.dataset, items.named
    watched = set(map(named.identity, [*dataset.column("renaming.ledger_items"), *items.members]))
    watched -= {named.identity(name) for name, support in items.supports.items() if support}
    watched -= set(map(named.identity, named.hide.absent))
    if not watched:
        return
    vanished = {"vanished": [name for name in items.ids if named.identity(name) in watched]}
    for old, new in dataset.execute("renaming.renamed_item", vanished):
        advice = (
            "If it was renamed, list both names in hide.same, so that its patterns and victims "
            "follow it. If it is no longer on sale, list it in hide.absent."
        )
        fact = "has left the source, and the transactions that held it now hold"
        raise InputError(
            f"{named.places.get(old, 'An earlier victim')} {fact} a new item. {advice}",
            named=f'"{old}" {fact} "{new}". {advice}',
        )
