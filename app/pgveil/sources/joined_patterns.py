"""A basket that is written unlike the others is read as one item, and so hides nothing."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from pgveil.dataset.items import Items
from pgveil.errors import InputError
from pgveil.files.marks import joint, pieces
from pgveil.policy import Pattern
from pgveil.sources.reading import Reading


def refuse_joined_patterns(items: Items) -> None:
    """Refuses an item of a basket file, such as `beer;diapers`, that spells out a pattern."""
    source = items.named.job.source
    if source.file is None:
        return
    settled = Reading(source, items.dataset.job).settled
    if settled.resolved_layout != "baskets":
        return
    for cell, pattern in _spelt_out(items, " " in (settled.separator, settled.item_separator)):
        message = (
            f"{source.file}: one cell joins items, all those of {pattern.label}, and would be "
            "released as an item. Write its row like the others, or list the cell in source.ignore."
        )
        raise InputError(message, named=f"{message} The cell reads {cell[:80]!r}.")


def _spelt_out(items: Items, spaces: bool) -> Iterator[tuple[str, Pattern]]:
    """A piece need not be on sale by itself, so `items.restrictive` would miss it."""
    by_first_item = defaultdict(list)
    for pattern in items.named.policy.patterns:
        if pattern.items[1:]:
            by_first_item[pattern.items[0]].append(pattern)
    seen: set[frozenset[int]] = set()
    for cell in sorted(filter(joint(spaces).search, items.on_sale)):
        held = frozenset(chain(*items.membership.numbers(pieces(cell, spaces)).values()))
        if held not in seen:
            seen.add(held)
            patterns = (pattern for number in sorted(held) for pattern in by_first_item[number])
            yield from ((cell, pattern) for pattern in patterns if held.issuperset(pattern.items))
