"""From the rows of a chunk to groups of lines, and from those to large batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pgveil import limits
from pgveil.files.faults import EmptyError, fault
from pgveil.files.layouts.vocabulary import NO_ITEM
from pgveil.files.lines import Batch, Lines
from pgveil.files.rows import Chunk

BATCH_LINES = 200_000

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Part:
    """What one chunk gave."""

    batch: Batch
    skipped: int
    progress: float


def column(chunk: Chunk, position: int) -> list[str]:
    return list(map(itemgetter(position), chunk.rows))


def pick(values: Iterable[str], mask: Mask) -> list[str]:
    """The chosen values, trimmed."""
    return list(map(str.strip, compress(values, mask.tolist())))


def check_keys(chunk: Chunk, keys: list[list[str]], rows: NDArray[np.intp]) -> Mask:
    """Which groups have a whole key. `rows` says where in the chunk each group starts."""
    whole = np.ones(len(rows), np.bool_)
    for values in keys:
        chunk.refuse_nul(values)
        lengths = np.fromiter(map(len, values), np.intp, len(values))
        limit = limits.ITEM_LENGTH // len(keys)
        if lengths.max(initial=0) > limit:
            raise chunk.fault(
                int(rows[lengths.argmax()]),
                f"a transaction's id is over the limit of {limit} characters. "
                "Check source.transaction.",
            )
        whole &= lengths > 0
    return whole


def basket_ids(chunk: Chunk, positions: Sequence[int]) -> tuple[list[list[str]], Mask]:
    """The key of each row, and whether it is whole."""
    keys = [list(map(str.strip, column(chunk, position))) for position in positions]
    return keys, check_keys(chunk, keys, np.arange(len(chunk.rows)))


def basket_part(
    chunk: Chunk, keys: list[list[str]], widths: NDArray[np.intp], codes: NDArray[np.int32]
) -> Part:
    """Each row is a group, and owns the next `widths[row]` codes."""
    rows = np.arange(len(widths))
    wanted = codes != NO_ITEM
    sizes = np.bincount(np.repeat(rows, widths)[wanted], minlength=len(rows))
    if sizes.max(initial=0) > limits.BASKET_SIZE:
        raise chunk.fault(int(sizes.argmax()), _too_large())
    kept = sizes > 0
    batch = Batch(
        [pick(values, kept) for values in keys], sizes[kept].astype(np.int32), codes[wanted], []
    )
    return Part(batch, len(rows) - len(batch.sizes), chunk.progress)


def stream(
    path: Path,
    parts: Iterable[Part],
    items: list[str],
    key_names: Sequence[str],
    item_name: str = "item",
    column_names: Sequence[str] = (),
) -> Lines:
    lines = Lines(tuple(key_names), item_name, tuple(column_names), iter(()), items)
    lines.batches = _gather(path, parts, lines)
    return lines


def _gather(path: Path, parts: Iterable[Part], lines: Lines) -> Iterator[Batch]:
    pending: list[Batch] = []
    count = 0
    for part in parts:
        lines.skipped += part.skipped
        lines.progress = part.progress
        if len(part.batch.items):
            pending.append(part.batch)
            count += len(part.batch.items)
        if count >= BATCH_LINES:
            # The last group may go on in the next chunk.
            batch, last = _split_last(_join(path, pending))
            pending, count = [last], len(last.items)
            if len(batch.items):
                yield batch
    if not pending:
        raise EmptyError(
            f"{path}: no row has both a transaction and an item. Check the [source] keys."
        )
    lines.progress = 1.0
    yield _join(path, pending)


def _join(path: Path, batches: list[Batch]) -> Batch:
    """One batch, in which a group that was cut at the end of a chunk is whole again."""
    keys = [list(chain(*values)) for values in zip(*(b.keys for b in batches), strict=True)]
    sizes = np.concatenate([batch.sizes for batch in batches])
    starts = np.ones(len(sizes), np.bool_)
    if keys:
        for seam in np.cumsum([len(batch.sizes) for batch in batches[:-1]]).tolist():
            starts[seam] = any(values[seam] != values[seam - 1] for values in keys)
    sizes = np.add.reduceat(sizes, np.flatnonzero(starts)).astype(np.int32)
    if sizes.max() > limits.BASKET_SIZE:
        raise fault(path, _too_large())
    return Batch(
        [list(compress(values, starts.tolist())) for values in keys],
        sizes,
        np.concatenate([batch.items for batch in batches]),
        [list(chain(*values)) for values in zip(*(b.columns for b in batches), strict=True)],
    )


def _split_last(batch: Batch) -> tuple[Batch, Batch]:
    def cut(groups: slice, lines: slice) -> Batch:
        keys = [values[groups] for values in batch.keys]
        columns = [values[lines] for values in batch.columns]
        return Batch(keys, batch.sizes[groups], batch.items[lines], columns)

    last = -int(batch.sizes[-1])
    return cut(slice(-1), slice(last)), cut(slice(-1, None), slice(last, None))


def _too_large() -> str:
    return (
        f"a transaction is over the limit of {limits.BASKET_SIZE:,} items. "
        "Check source.transaction and the file's line ends."
    )
