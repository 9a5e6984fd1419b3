"""Whole transactions as arrays, for mining. Items are numbered by name, so results repeat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psycopg.sql import Literal

from pgveil.hiding.situation import Numbers, Worth
from pgveil.mining.arrays import offsets
from pgveil.mining.baskets import Baskets
from pgveil.store.workspace import Workspace

_FETCHED = 50_000  # transactions at a time


@dataclass(frozen=True)
class Ranked:
    """The source, tied to the lookups' ranks and the policy's item numbers."""

    source: Baskets
    standing: Baskets  # less the earlier victims
    names: list[str]
    transactions: Numbers
    items: Numbers

    def worth(self, min_support: int) -> Worth:
        return Worth(self.standing, min_support, self.transactions, self.items)


class Vocabulary:
    """Numbers for names. `aliases` maps other spellings to the name that they count as."""

    def __init__(self, names: Sequence[str], aliases: Mapping[str, str]) -> None:
        self.names = sorted({aliases.get(name, name) for name in names} | set(aliases.values()))
        self._aliases = aliases
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def numbers(self, names: Sequence[str]) -> Numbers:
        found = (self._numbers[self._aliases.get(name, name)] for name in names)
        return np.fromiter(found, dtype=np.int32)


class _Builder:
    """Gathers one column of packed item numbers, which index `names`, into baskets."""

    def __init__(self, vocabulary: Vocabulary, names: Sequence[str]) -> None:
        self._count = len(vocabulary.names)
        self._numbers = vocabulary.numbers(names)
        self._sizes = [np.empty(0, dtype=np.int64)]
        self._items = [np.empty(0, dtype=np.int32)]

    def add(self, packed: Sequence[bytes]) -> None:
        sizes, codes = _unpack(packed)
        rows = np.sort((np.arange(len(sizes)) << 32).repeat(sizes) | self._numbers[codes])
        rows = rows[np.diff(rows, prepend=-1) != 0]  # lines and spellings can repeat an item
        self._sizes.append(np.bincount(rows >> 32, minlength=len(sizes)))
        self._items.append(rows.astype(np.int32))

    def baskets(self) -> Baskets:
        starts = offsets(np.concatenate(self._sizes))
        return Baskets(starts, np.concatenate(self._items), self._count)


def read_source(workspace: Workspace) -> tuple[Baskets, list[str]]:
    return _read_one(workspace, "baskets.source_only", _names(workspace, "baskets.names"), {})


def read_release(workspace: Workspace, aliases: Mapping[str, str]) -> tuple[Baskets, list[str]]:
    return _read_one(workspace, "baskets.release_only", released_names(workspace), aliases)


def read_both(
    workspace: Workspace, aliases: Mapping[str, str], released: list[str]
) -> tuple[Baskets, Baskets, list[str]]:
    """The source and the release, basket for basket."""
    names = _names(workspace, "baskets.names")
    vocabulary = Vocabulary(names + released, aliases)
    source, release = _Builder(vocabulary, names), _Builder(vocabulary, released)
    for old, new in _fetch(workspace, "baskets.source_and_release", released):
        source.add(old)
        release.add(new)
    return source.baskets(), release.baskets(), vocabulary.names


def released_names(workspace: Workspace) -> list[str]:
    return _names(workspace, "baskets.released_names")


def read_ranked(workspace: Workspace, aliases: Mapping[str, str], items: Sequence[str]) -> Ranked:
    names = _names(workspace, "baskets.names")
    vocabulary = Vocabulary(names, aliases)
    source, standing = _Builder(vocabulary, names), _Builder(vocabulary, names)
    ranks: list[int] = []
    for whole, left, rank in _fetch(workspace, "baskets.source_with_victims"):
        source.add(whole)
        standing.add([old if new is None else new for old, new in zip(whole, left, strict=True)])
        ranks += rank
    order = np.argsort(ranks)[ranks.count(-1) :].astype(np.int32)
    restrictive = vocabulary.numbers(items)
    return Ranked(source.baskets(), standing.baskets(), vocabulary.names, order, restrictive)


def _read_one(
    workspace: Workspace, statement: str, names: list[str], aliases: Mapping[str, str]
) -> tuple[Baskets, list[str]]:
    vocabulary = Vocabulary(names, aliases)
    builder = _Builder(vocabulary, names)
    for (packed,) in _fetch(workspace, statement, names):
        builder.add(packed)
    return builder.baskets(), vocabulary.names


def _names(workspace: Workspace, statement: str) -> list[str]:
    return [name for (name,) in workspace.execute(statement)]


def _fetch(
    workspace: Workspace, statement: str, released: Sequence[str] = ()
) -> Iterator[Iterator[tuple[Any, ...]]]:
    """A statement's columns, some rows at a time."""
    source = workspace.compose("baskets.source")
    release = workspace.compose("baskets.release", names=Literal(list(released)))
    with workspace.connection.cursor("baskets", binary=True) as cursor:
        cursor.execute(workspace.compose(statement, source=source, release=release))
        while rows := cursor.fetchmany(_FETCHED):
            yield zip(*rows, strict=True)


def _unpack(packed: Sequence[bytes]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    sizes = np.fromiter(map(len, packed), dtype=np.int64) // 4
    return sizes, np.frombuffer(b"".join(packed), dtype=">i4")
