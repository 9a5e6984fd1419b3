"""Whole transactions as arrays, for mining. Items are numbered by name, so results repeat."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgveil.hiding.keepable import MiningInputs
from pgveil.mining.arrays import Numbers, offsets
from pgveil.mining.baskets import Baskets
from pgveil.store.workspace import Workspace

_FETCHED = 50_000  # transactions at a time

Unpacker = Callable[[Sequence[bytes]], tuple[Iterable[int], Numbers]]
"""From baskets as the server packs them to their sizes and their items' numbers."""


@dataclass(frozen=True)
class Ranked:
    """The source, tied to the lookups' ranks and the policy's item numbers."""

    source: Baskets
    standing: Baskets  # less the earlier victims
    names: list[str]
    transactions: Numbers
    items: Numbers

    def worth(self, min_support: int) -> MiningInputs:
        return MiningInputs(self.standing, min_support, self.transactions, self.items)


class Vocabulary:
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


class _Builder:
    """Gathers one column of a statement into baskets."""

    def __init__(self, vocabulary: Vocabulary, unpack: Unpacker) -> None:
        self._count = len(vocabulary.names)
        self._unpack = unpack
        self._sizes = [np.empty(0, dtype=np.int64)]
        self._items = [np.empty(0, dtype=np.int32)]

    def add(self, packed: Sequence[bytes]) -> None:
        sizes, items = self._unpack(packed)
        rows = (np.arange(len(packed)) << 32).repeat(np.fromiter(sizes, dtype=np.int64)) | items
        rows.sort()
        rows = rows[np.diff(rows, prepend=-1) != 0]  # lines and spellings can repeat an item
        self._sizes.append(np.bincount(rows >> 32, minlength=len(packed)))
        self._items.append(rows.astype(np.int32))

    def baskets(self) -> Baskets:
        items, self._items = np.concatenate(self._items), []
        return Baskets(offsets(np.concatenate(self._sizes)), items, self._count)


def read_source(workspace: Workspace) -> tuple[Baskets, list[str]]:
    names = _names(workspace, "baskets.names")
    vocabulary = Vocabulary(names, {})
    return _read(workspace, "baskets.source_only", vocabulary, vocabulary.from_ids(names))


def read_release(workspace: Workspace, aliases: Mapping[str, str]) -> tuple[Baskets, list[str]]:
    names = released_names(workspace)
    vocabulary = Vocabulary(names, aliases)
    return _read(workspace, "baskets.release_only", vocabulary, vocabulary.from_names(names))


def read_both(
    workspace: Workspace, aliases: Mapping[str, str], released: list[str]
) -> tuple[Baskets, Baskets, list[str]]:
    """The source and the release, basket for basket."""
    names = _names(workspace, "baskets.names")
    vocabulary = Vocabulary(names + released, aliases)
    source = _Builder(vocabulary, vocabulary.from_ids(names))
    release = _Builder(vocabulary, vocabulary.from_names(released))
    for old, new in _fetch(workspace, "baskets.source_and_release"):
        source.add(old)
        release.add(new)
    return source.baskets(), release.baskets(), vocabulary.names


def released_names(workspace: Workspace) -> list[str]:
    return _names(workspace, "baskets.released_names")


def read_ranked(workspace: Workspace, aliases: Mapping[str, str], items: Sequence[str]) -> Ranked:
    names = _names(workspace, "baskets.names")
    vocabulary = Vocabulary(names, aliases)
    whole, left_over = (_Builder(vocabulary, vocabulary.from_ids(names)) for _ in range(2))
    (has_victims,) = workspace.row("victims.any")
    parts = []
    for old, new, rank in _fetch(workspace, "baskets.source_with_victims"):
        whole.add(old)
        if has_victims:
            left_over.add([a if b is None else b for a, b in zip(old, new, strict=True)])
        parts.append(np.array(rank, dtype=np.int32))
    ranks = np.concatenate(parts)
    sensitive = np.flatnonzero(ranks >= 0).astype(np.int32)
    source = whole.baskets()
    return Ranked(
        source,
        left_over.baskets() if has_victims else source,
        vocabulary.names,
        sensitive[np.argsort(ranks[sensitive])],
        vocabulary.numbers(items),
    )


def _read(
    workspace: Workspace, statement: str, vocabulary: Vocabulary, unpack: Unpacker
) -> tuple[Baskets, list[str]]:
    builder = _Builder(vocabulary, unpack)
    for (packed,) in _fetch(workspace, statement):
        builder.add(packed)
    return builder.baskets(), vocabulary.names


def _names(workspace: Workspace, statement: str) -> list[str]:
    return [name for (name,) in workspace.execute(statement)]


def _fetch(workspace: Workspace, statement: str) -> Iterator[Iterator[tuple[Any, ...]]]:
    """A statement's columns, some rows at a time."""
    sides = {side: workspace.compose(f"baskets.{side}") for side in ("source", "release")}
    workspace.execute("baskets.in_key_order")
    with workspace.connection.cursor("baskets", binary=True) as cursor:
        cursor.execute(workspace.compose(statement, **sides))
        workspace.execute("baskets.in_any_order")
        while rows := cursor.fetchmany(_FETCHED):
            yield zip(*rows, strict=True)
