"""Whole transactions as arrays, for mining. Items are numbered by name, so results repeat."""

import math
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from psycopg.sql import Composable

from pgveil.database.statements import Statements
from pgveil.dataset.items import Items
from pgveil.dataset.subset import Subset
from pgveil.hiding.chance.inputs import ChanceInputs, Unsampled
from pgveil.hiding.keepable import MiningInputs
from pgveil.hiding.members import Members
from pgveil.hiding.planner.result import Decision
from pgveil.mining.arrays import Integers, Mask, Numbers, find
from pgveil.mining.baskets import BasketBuilder, Baskets
from pgveil.mining.cuts import Dimension
from pgveil.mining.groups import Groups
from pgveil.mining.roll_up import RollUp
from pgveil.policy import Share, Threshold

_LEAST_IN_SAMPLE = 20  # a rarer itemset's support says too little, and there are too many
_FETCHED = 50_000  # transactions at a time

Unpacker = Callable[[Sequence[bytes]], tuple[Integers, Numbers]]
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

    def less(self, decision: Decision, places: Integers) -> Baskets:
        """What the release would hold. `places` are those of the baskets that the planner saw."""
        victims = decision.by_basket(places.searchsorted(self.transactions).astype(np.int32))
        return self.groups.taken_from(self.remaining, places[victims.transactions], victims.items)

    def mining_inputs(self, threshold: Threshold, transactions: int) -> MiningInputs:
        """These baskets may be a sample of so many transactions."""
        least = math.ceil(threshold.among(transactions) * len(self.source) / transactions)
        is_sample = len(self.source) < transactions
        least = max(least, _LEAST_IN_SAMPLE * is_sample)
        is_share = is_sample or isinstance(threshold, Share)
        return MiningInputs(self.remaining, least, self.transactions, self.groups, is_share)

    def chance_inputs(
        self, is_new: Mask, dimensions: list[Dimension], unsampled: Unsampled | None
    ) -> ChanceInputs:
        source = self.roll_up(self.source)
        return ChanceInputs(
            source,
            source if self.remaining is self.source else self.roll_up(self.remaining),
            self.transactions,
            self.items,
            Members.of(self.remaining, self.groups, self.sensitivities),
            self.remaining.sizes.astype(np.int32),
            is_new,
            dimensions,
            unsampled,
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

        def unpack(packed: Sequence[bytes]) -> tuple[Integers, Numbers]:
            sizes = np.fromiter(map(len, packed), np.int64) // 4
            return sizes, numbers[np.frombuffer(b"".join(packed), dtype=">i4")]

        return unpack

    def from_names(self, names: Sequence[str]) -> Unpacker:
        """For NUL-ended names, all among `names`."""
        numbers = dict(zip(map(str.encode, names), self.numbers(names).tolist(), strict=True))

        def unpack(packed: Sequence[bytes]) -> tuple[Integers, Numbers]:
            found = map(numbers.__getitem__, b"".join(packed).split(b"\0")[:-1])
            sizes = np.fromiter((basket.count(0) for basket in packed), np.int64)
            return sizes, np.fromiter(found, dtype=np.int32)

        return unpack


def read_source(dataset: Statements) -> tuple[Baskets, list[str]]:
    names = dataset.column("baskets.names")
    numbering = _ItemNumbers(names, {})
    return _read(
        dataset,
        "baskets.source_only",
        numbering,
        numbering.from_ids(names),
        rows=dataset.field("transaction_items"),
    )


def read_release(view: Statements) -> tuple[Baskets, list[str]]:
    names = view.column("baskets.released_names")
    numbering = _ItemNumbers(names, {})
    return _read(view, "baskets.release_only", numbering, numbering.from_names(names))


def read_with_victims(items: Items, subset: Subset) -> SourceBaskets:
    dataset, names = items.dataset, list(items.ids)
    aliases = {name: usual for usual, own in items.members.items() for name in (usual, *own)}
    numbering = _ItemNumbers(names, aliases)
    roll_up = items.roll_up(numbering.names)
    unpack, count = numbering.from_ids(names), len(numbering.names)
    whole, left_over, parts = BasketBuilder(), BasketBuilder(), []
    tables = {"rows": subset.of("transaction_items"), "table": subset.of("victims")}
    for held, withheld, rank in fetch_columns(dataset, "baskets.source_with_victims", **tables):
        whole.add(*unpack(held))
        left_over.add(
            *unpack([_less(*pair) for pair in zip(held, withheld, strict=True) if pair[1]])
        )
        parts.append(np.array([rank, list(map(bool, withheld))], dtype=np.int32))
    ranks, has_victims = np.hstack(parts)
    sensitive = np.flatnonzero(ranks >= 0).astype(np.int32)
    source = whole.baskets(count)
    return SourceBaskets(
        source,
        _replaced(source, np.flatnonzero(has_victims), left_over.baskets(count)),
        numbering.names,
        sensitive[np.argsort(ranks[sensitive])],
        roll_up,
        roll_up.numbers(items.named.policy.items),
        items.sensitivities(numbering.names),
    )


def _less(held: bytes, withheld: bytes) -> bytes:
    gone = set(array("i", withheld))
    return array("i", [item for item in array("i", held) if item not in gone]).tobytes()


def _replaced(source: Baskets, numbers: Integers, left: Baskets) -> Baskets:
    """An item stays if any of its spellings does."""
    if not len(numbers):
        return source
    before = source.select(numbers)
    gone = find(left.row_keys(), before.row_keys()) < 0
    return source.without(numbers.repeat(before.sizes)[gone], before.items[gone])


def _read(
    reader: Statements,
    statement: str,
    numbering: _ItemNumbers,
    unpack: Unpacker,
    **fields: Composable,
) -> tuple[Baskets, list[str]]:
    builder = BasketBuilder()
    for (packed,) in fetch_columns(reader, statement, **fields):
        builder.add(*unpack(packed))
    return builder.baskets(len(numbering.names)), numbering.names


def fetch_columns(
    reader: Statements, statement: str, **arguments: Composable
) -> Iterator[Iterator[tuple[Any, ...]]]:
    """A statement's columns, some rows at a time."""
    reader.execute("baskets.disable_hashagg")
    for rows in reader.stream(statement, _FETCHED, **arguments):
        yield zip(*rows, strict=True)
    reader.execute("baskets.reset_hashagg")
