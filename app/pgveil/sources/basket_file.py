"""Loading files whose ids are positions. Together, they can only grow at their end."""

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


class BasketFiles:
    """With `is_part`, it is given only the baskets past those that are loaded."""

    def __init__(self, writer: Writer, *, is_part: bool) -> None:
        self._writer, self._dataset, before = writer, writer.dataset, writer.before
        self._known = before.transactions if before else 0
        self._unmatched = int(before.digest) if before and not is_part else 0
        self._position = 1 + self._known * is_part
        self._ids = dict(self._dataset.execute("load.item_ids"))

    def add(self, lines: Lines, file: int, known: int, clock: Clock) -> int:
        """Append to a file's `known` baskets, and return how many it then has."""
        first = self._position
        batches = (_pack(pairs, items, self._known) for pairs, items in self._numbered(lines))
        with closing(copy_format.ahead(batches)) as coming:
            for batch in coming:
                self._unmatched = (self._unmatched - batch.old_digest) % 2**64
                if batch.new_rows:
                    self._write(batch)
                clock.advance(lines.progress)
        return known + self._position - first

    def finish(self, files: int) -> list[str]:
        if self._unmatched:
            raise ReloadError
        if self._known:
            self._dataset.execute("load.find_appended", {"known": self._known})
            self._dataset.execute("load.note_pending")
        return []

    def _write(self, batch: _Packed) -> None:
        if self._unmatched:
            raise ReloadError
        self._writer.expect(batch.new_rows)
        for statement, data in batch.copies.items():
            with self._dataset.copy(statement) as copying:
                copying.write(data)

    def _numbered(self, lines: Lines) -> Iterator[tuple[Pairs, dict[str, int]]]:
        """Each batch's rows, and the ids given to its new items."""
        ids, item_ids = self._ids, np.empty(0, dtype=np.int64)
        for batch in lines.batches:
            names = lines.items[len(item_ids) :]
            new = {name: ids.setdefault(name, len(ids) + 1) for name in names if name not in ids}
            item_ids = np.append(item_ids, np.fromiter(map(ids.get, names), dtype=np.int64))
            positions = np.arange(len(batch.sizes)) + self._position
            self._position += len(positions)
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
