"""A basket that is written unlike the others is read as other items, and so hides nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from pgveil.dataset.items import Items
from pgveil.errors import InputError
from pgveil.files.marks import joint, pieces
from pgveil.sources.reading import FileReader

_TRIMMINGS = re.compile(r"""^(?:[\[{('"]|\d+ ?[x×] )+|(?:[\]})'"]{1,4}| [x×] ?\d+)$""")


def refuse_joined_patterns(items: Items) -> None:
    """Refuses an item of a basket file, such as `beer;diapers`, that spells out a pattern."""
    source = items.named.job.source
    if source.file is None:
        return
    settled = FileReader(source, items.dataset.job).settled
    if settled.resolved_layout != "baskets":
        return
    for cell, fault in _faults(items, " " in (settled.separator, settled.item_separator)):
        message = (
            f"{source.file}: one cell {fault}, and would be released as an item. Write its row "
            "like the others, or list the cell in hide.same or source.ignore."
        )
        raise InputError(message, named=f"{message} The cell reads {cell[:80]!r}.")


def _faults(items: Items, spaces: bool) -> Iterator[tuple[str, str]]:
    """A piece need not be on sale by itself, so `items.restrictive` would miss it."""
    patterns = items.named.policy.patterns
    by_first_item = defaultdict(list)
    for pattern in patterns:
        if pattern.items[1:]:
            by_first_item[pattern.items[0]].append(pattern)
    seen: set[frozenset[int]] = set()
    is_odd = re.compile(f"{joint(spaces).pattern}|{_TRIMMINGS.pattern}").search
    for cell in sorted(filter(is_odd, items.on_sale)):
        parts = pieces(cell, spaces)
        names = parts | {_TRIMMINGS.sub("", part) for part in parts}
        held = frozenset(chain(*items.membership.numbers(names).values()))
        # Such as `beer,` between spaces, `['beer'` between commas, or `2 x beer`.
        if held and len(parts) == 1 and cell not in items.restrictive:
            label = next(one.label for one in patterns if not held.isdisjoint(one.items))
            yield (
                cell,
                f"has an item of {label} with a separator, quote, bracket or quantity beside it",
            )
        if held not in seen:
            seen.add(held)
            for pattern in chain.from_iterable(by_first_item[number] for number in sorted(held)):
                if held.issuperset(pattern.items):
                    yield cell, f"joins items, all those of {pattern.label}"
