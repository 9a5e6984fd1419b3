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


@dataclass(frozen=True)
class _Rows:
    """Whole baskets, as distinct (position << 32 | item id) in rising order."""

    pairs: NDArray[np.int64]
    new_items: dict[str, int]


def append_baskets(tables: Tables, lines: Lines, clock: Clock) -> bool:
    """Load the baskets past those already loaded. False if the file no longer starts with them."""
    workspace = tables.workspace
    known = tables.before.transactions if tables.before else 0
    unmatched = int(tables.before.digest) if tables.before else 0
    ids = dict(workspace.execute("load.item_ids").fetchall())
    with closing(copying.ahead(_numbered(lines, ids))) as batches:
        for rows in batches:
            old, new = np.split(rows.pairs, [np.searchsorted(rows.pairs, known + 1 << 32)])
            unmatched = (unmatched - int(_scrambled(old).sum())) % 2**64
            if len(new):
                if unmatched:
                    return False
                _write(tables, new, rows.new_items)
            clock.advance(lines.progress)
    if known and not unmatched:
        workspace.execute("load.find_appended", {"known": known})
        workspace.execute("load.note_pending")
    return not unmatched


def _numbered(lines: Lines, ids: dict[str, int]) -> Iterator[_Rows]:
    item_ids = np.empty(0, dtype=np.int64)
    position = 1
    for batch in lines.batches:
        names = lines.items[len(item_ids) :]
        new = {name: ids.setdefault(name, len(ids) + 1) for name in names if name not in ids}
        item_ids = np.append(item_ids, np.fromiter(map(ids.get, names), dtype=np.int64))
        positions = np.arange(position, position := position + len(batch.sizes))
        pairs = np.sort((positions << 32).repeat(batch.sizes) | item_ids[batch.items])
        yield _Rows(pairs[np.diff(pairs, prepend=0) != 0], new)


def _write(tables: Tables, pairs: NDArray[np.int64], new_items: dict[str, int]) -> None:
    workspace = tables.workspace
    positions = pairs >> 32
    starts = np.flatnonzero(np.diff(positions, prepend=0))
    sizes = np.diff(starts, append=len(pairs)).astype(np.int32)
    digests = np.add.reduceat(_scrambled(pairs), starts)
    tables.expect(len(pairs))
    items = copying.text(map(str, new_items.values()), copying.escaped(list(new_items)))
    copying.copy(workspace, "load.copy_items", items)
    transactions = copying.binary(positions[starts], sizes, digests)
    copying.copy(workspace, "load.copy_transactions", transactions)
    rows = copying.binary(positions, pairs.astype(np.int32))
    copying.copy(workspace, "load.copy_transaction_items", rows)


def _scrambled(pairs: NDArray[np.int64]) -> NDArray[np.int64]:
    """SplitMix64's finalizer. A basket's digest is the wrapping sum of this over its rows."""
    bits = pairs.view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return (bits ^ bits >> np.uint64(31)).view(np.int64)
