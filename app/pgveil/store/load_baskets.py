"""Loading a file whose ids are positions. Such a file can only grow at its end."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pgveil.files.lines import Lines
from pgveil.progress import Clock
from pgveil.store import copying
from pgveil.store.tables import Tables

Pairs = NDArray[np.int64]
"""Rows of whole baskets, as distinct (position << 32 | item id) in rising order."""


@dataclass(frozen=True)
class _Parcel:
    """A batch of baskets: the digest of those already loaded, and the rest ready for COPY."""

    old_digest: int
    new_rows: int
    copies: dict[str, bytes]  # by statement


def append_baskets(tables: Tables, lines: Lines, clock: Clock) -> bool:
    """Load the baskets past those already loaded. False if the file no longer starts with them."""
    workspace = tables.workspace
    known = tables.before.transactions if tables.before else 0
    unmatched = int(tables.before.digest) if tables.before else 0
    ids = dict(workspace.execute("load.item_ids"))
    parcels = (_parcel(pairs, items, known) for pairs, items in _numbered(lines, ids))
    with closing(copying.ahead(parcels)) as coming:
        for parcel in coming:
            unmatched = (unmatched - parcel.old_digest) % 2**64
            if parcel.new_rows:
                if unmatched:
                    return False
                tables.expect(parcel.new_rows)
                for statement, data in parcel.copies.items():
                    copying.copy(workspace, statement, data)
            clock.advance(lines.progress)
    if known and not unmatched:
        workspace.execute("load.find_appended", {"known": known})
        workspace.execute("load.note_pending")
    return not unmatched


def _numbered(lines: Lines, ids: dict[str, int]) -> Iterator[tuple[Pairs, dict[str, int]]]:
    """Each batch's rows, and the ids given to its new items."""
    item_ids = np.empty(0, dtype=np.int64)
    position = 1
    for batch in lines.batches:
        names = lines.items[len(item_ids) :]
        new = {name: ids.setdefault(name, len(ids) + 1) for name in names if name not in ids}
        item_ids = np.append(item_ids, np.fromiter(map(ids.get, names), dtype=np.int64))
        positions = np.arange(position, position := position + len(batch.sizes))
        pairs = np.sort((positions << 32).repeat(batch.sizes) | item_ids[batch.items])
        yield pairs[np.diff(pairs, prepend=0) != 0], new


def _parcel(pairs: Pairs, items: dict[str, int], known: int) -> _Parcel:
    old, new = np.split(pairs, [np.searchsorted(pairs, known + 1 << 32)])
    positions = new >> 32
    starts = np.flatnonzero(np.diff(positions, prepend=0))
    sizes = np.diff(starts, append=len(new)).astype(np.int32)
    digests = np.add.reduceat(_scrambled(new), starts)
    copies = {
        "load.copy_items": copying.text(map(str, items.values()), copying.escaped(list(items))),
        "load.copy_transactions": copying.binary(positions[starts], sizes, digests),
        "load.copy_transaction_items": copying.binary(positions, new.astype(np.int32)),
    }
    return _Parcel(int(_scrambled(old).sum()), len(new), copies)


def _scrambled(pairs: Pairs) -> NDArray[np.int64]:
    """SplitMix64's finalizer. A basket's digest is the wrapping sum of this over its rows."""
    bits = pairs.view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return (bits ^ bits >> np.uint64(31)).view(np.int64)
