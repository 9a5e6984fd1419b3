"""Whole transactions as arrays, for mining. Items are numbered by name, so results repeat."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from psycopg.sql import Composable

from pgveil.database.statements import Statements
from pgveil.dataset.items import Items
from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.keepable import MiningInputs
from pgveil.hiding.members import Members
from pgveil.hiding.planner.result import Decision
from pgveil.mining.arrays import Mask, Numbers, joined, offsets
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import Dimension
from pgveil.mining.groups import Groups
from pgveil.mining.roll_up import RollUp
from pgveil.policy import Share, Threshold

_FETCHED = 50_000  # transactions at a time

Unpacker = Callable[[Sequence[bytes]], tuple[Iterable[int], Numbers]]
"""From baskets as the server packs them to their sizes and their items' numbers."""


@dataclass(frozen=True)
class SourceBaskets:
    """The source, tied to the lookups' ranks and the policy's item numbers."""

    source: Baskets
    remaining: Baskets  # less the earlier victims
    names: list[str]
    transactions: Numbers
    roll_up: RollUp
    items: Numbers  # in rolled-up baskets
    sensitivities: dict[int, Fraction]  # of the restrictive items that do not have 1

    @cached_property
    def groups(self) -> Groups:
        return self.roll_up.members(self.items)

    def less(self, decision: Decision) -> Baskets:
        """What the release would hold."""
        victims = decision.by_basket(self.transactions)
        return self.groups.taken_from(self.remaining, victims.transactions, victims.items)

    def mining_inputs(self, threshold: Threshold) -> MiningInputs:
        least, is_share = threshold.among(len(self.source)), isinstance(threshold, Share)
        return MiningInputs(self.remaining, least, self.transactions, self.groups, is_share)

    def chance_inputs(self, is_new: Mask, dimensions: list[Dimension]) -> ChanceInputs:
        source = self.roll_up(self.source)
        return ChanceInputs(
            source,
            source if self.remaining is self.source else self.roll_up(self.remaining),
            self.transactions,
            self.items,
            Members.of(self.remaining, self.groups, self.sensitivities),
            self.remaining.sizes,
            is_new,
            dimensions,
        )


class _ItemNumbers:
    """Numbers for names. `aliases` maps other spellings to the name that they count as."""

    def __init__(self, names: Sequence[str], aliases: Mapping[str, str]) -> None:
        self.names = sorted({aliases.get(name, name) for name in names} | set(aliases.values()))
        self._aliases = aliases
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def numbers(self, names: Sequence[str]) -> Numbers:
        found = (self._numbers[self._aliases.get(name, name)] for name in names)
        return np.fromiter(found, dtype=np.int32)

    def from_ids(self, names: Sequence[str]) -> Unpacker:
        """For packed indexes into `names`."""
        numbers = self.numbers(names)

        def unpack(packed: Sequence[bytes]) -> tuple[Iterable[int], Numbers]:
            sizes = (len(basket) // 4 for basket in packed)
            return sizes, numbers[np.frombuffer(b"".join(packed), dtype=">i4")]

        return unpack

    def from_names(self, names: Sequence[str]) -> Unpacker:
        """For NUL-ended names, all among `names`."""
        numbers = dict(zip(map(str.encode, names), self.numbers(names).tolist(), strict=True))

        def unpack(packed: Sequence[bytes]) -> tuple[Iterable[int], Numbers]:
            found = map(numbers.__getitem__, b"".join(packed).split(b"\0")[:-1])
            return (basket.count(0) for basket in packed), np.fromiter(found, dtype=np.int32)

        return unpack


class BasketBuilder:
    """Gathers baskets, a block at a time."""

    def __init__(self) -> None:
        self._sizes: list[Numbers] = []
        self._items: list[Numbers] = []

    def add(self, sizes: Iterable[int], items: Numbers) -> None:
        counts = np.fromiter(sizes, dtype=np.int64)
        rows = (np.arange(len(counts)) << 32).repeat(counts) | items
        rows.sort()
        rows = rows[np.diff(rows, prepend=-1) != 0]  # lines and spellings can repeat an item
        self._sizes.append(np.bincount(rows >> 32, minlength=len(counts)).astype(np.int32))
        self._items.append(rows.astype(np.int32))

    def baskets(self, item_count: int) -> Baskets:
        items, self._items = joined(self._items), []
        return Baskets(offsets(joined(self._sizes)), items, item_count)


def read_source(dataset: Statements) -> tuple[Baskets, list[str]]:
    names = dataset.column("baskets.names")
    numbering = _ItemNumbers(names, {})
    return _read(dataset, "baskets.source_only", numbering, numbering.from_ids(names))


def read_release(view: Statements) -> tuple[Baskets, list[str]]:
    names = view.column("baskets.released_names")
    numbering = _ItemNumbers(names, {})
    return _read(view, "baskets.release_only", numbering, numbering.from_names(names))


def read_with_victims(items: Items) -> SourceBaskets:
    dataset, names = items.dataset, list(items.ids)
    aliases = {name: usual for usual, own in items.members.items() for name in (usual, *own)}
    numbering = _ItemNumbers(names, aliases)
    roll_up = items.roll_up(numbering.names)
    unpack, count = numbering.from_ids(names), len(numbering.names)
    whole, left_over = BasketBuilder(), BasketBuilder()
    has_victims = dataset.value("victims.any")
    parts = []
    for old, new, rank in fetch_columns(dataset, "baskets.source_with_victims"):
        whole.add(*unpack(old))
        if has_victims:
            left_over.add(*unpack([a if b is None else b for a, b in zip(old, new, strict=True)]))
        parts.append(np.array(rank, dtype=np.int32))
    ranks = np.concatenate(parts)
    sensitive = np.flatnonzero(ranks >= 0).astype(np.int32)
    source = whole.baskets(count)
    return SourceBaskets(
        source,
        left_over.baskets(count) if has_victims else source,
        numbering.names,
        sensitive[np.argsort(ranks[sensitive])],
        roll_up,
        roll_up.numbers(items.named.policy.items),
        items.sensitivities(numbering.names),
    )


def _read(
    reader: Statements, statement: str, numbering: _ItemNumbers, unpack: Unpacker
) -> tuple[Baskets, list[str]]:
    builder = BasketBuilder()
    for (packed,) in fetch_columns(reader, statement):
        builder.add(*unpack(packed))
    return builder.baskets(len(numbering.names)), numbering.names


def fetch_columns(
    reader: Statements, statement: str, **arguments: Composable
) -> Iterator[Iterator[tuple[Any, ...]]]:
    """A statement's columns, some rows at a time."""
    reader.execute("baskets.in_key_order")
    for rows in reader.stream(statement, _FETCHED, **arguments):
        yield zip(*rows, strict=True)
    reader.execute("baskets.in_any_order")
