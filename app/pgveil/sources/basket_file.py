"""Loading a file whose ids are positions. Such a file can only grow at its end."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pgveil.files.lines import Lines
from pgveil.progress import Clock
from pgveil.sources import copy_format
from pgveil.sources.loader import ReloadError
from pgveil.sources.writer import Writer

Pairs = NDArray[np.int64]
"""Rows of whole baskets, as distinct (position << 32 | item id) in rising order."""


@dataclass(frozen=True)
class _Packed:
    """A batch of baskets: the digest of those already loaded, and the rest ready for COPY."""

    old_digest: int
    new_rows: int
    copies: dict[str, bytes]  # by statement


def append_baskets(writer: Writer, lines: Lines, clock: Clock) -> int:
    """Load the baskets past those already loaded. Return the number of lines that are skipped."""
    dataset = writer.dataset
    known = writer.before.transactions if writer.before else 0
    unmatched = int(writer.before.digest) if writer.before else 0
    ids = dict(dataset.execute("load.item_ids"))
    batches = (_pack(pairs, items, known) for pairs, items in _numbered(lines, ids))
    with closing(copy_format.ahead(batches)) as coming:
        for batch in coming:
            unmatched = (unmatched - batch.old_digest) % 2**64
            if batch.new_rows:
                if unmatched:
                    raise ReloadError
                writer.expect(batch.new_rows)
                for statement, data in batch.copies.items():
                    with dataset.copy(statement) as copying:
                        copying.write(data)
            clock.advance(lines.progress)
    if unmatched:
        raise ReloadError
    if known:
        dataset.execute("load.find_appended", {"known": known})
        dataset.execute("load.note_pending")
    return lines.skipped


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


def _pack(pairs: Pairs, items: dict[str, int], known: int) -> _Packed:
    old, new = np.split(pairs, [np.searchsorted(pairs, known + 1 << 32)])
    positions = new >> 32
    starts = np.flatnonzero(np.diff(positions, prepend=0))
    sizes = np.diff(starts, append=len(new)).astype(np.int32)
    digests = np.add.reduceat(_scrambled(new), starts)
    copies = {
        "load.copy_items": copy_format.text(
            map(str, items.values()), copy_format.escaped(list(items))
        ),
        "load.copy_transactions": copy_format.binary(positions[starts], sizes, digests),
        "load.copy_transaction_items": copy_format.binary(positions, new.astype(np.int32)),
    }
    return _Packed(int(_scrambled(old).sum()), len(new), copies)


def _scrambled(pairs: Pairs) -> NDArray[np.int64]:
    """SplitMix64's finalizer. A basket's digest is the wrapping sum of this over its rows."""
    bits = pairs.view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return (bits ^ bits >> np.uint64(31)).view(np.int64)
