"""Itemsets and rules by name, in an order that does not depend on item numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Integers, places_of, top_positions
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.rules import Rules

ItemNames = tuple[str, ...]


def alphabetical(items: Integers, names: Sequence[str]) -> Integers:
    """These items in order of name, by code point."""
    return np.array(sorted(items.tolist(), key=names.__getitem__), np.int64)


class ItemsetNames:
    """The names of some itemsets, and their sort order: by rising length and then by name."""

    def __init__(self, itemsets: Itemsets, numbers: Integers, names: Sequence[str]) -> None:
        self._numbers = np.unique(numbers)
        chosen = itemsets.select(self._numbers)
        items = alphabetical(np.flatnonzero(np.bincount(chosen.items)), names)
        ranks = places_of(items, len(names))
        texts = np.array([names[item] for item in items.tolist()], object)
        self._places = np.empty(len(chosen), np.int64)
        self._names: list[ItemNames] = []
        for members, table in chosen.by_length():
            table = np.sort(ranks[table], axis=1)
            order = np.lexsort(table.T[::-1])
            self._places[members[order]] = len(self._names) + np.arange(len(order))
            self._names += zip(*texts[table[order].T].tolist(), strict=True)

    def places(self, numbers: Integers) -> Integers:
        return self._places[np.searchsorted(self._numbers, numbers)]

    def names(self, numbers: Integers) -> list[ItemNames]:
        return [self._names[place] for place in self.places(numbers).tolist()]


def top_itemsets(
    itemsets: Itemsets, numbers: Integers, names: Sequence[str], top: int | None
) -> tuple[Integers, list[ItemNames]]:
    """The first `top` of the numbered itemsets by falling support, and their names."""
    numbers = numbers[top_positions(itemsets.supports[numbers], top)]
    naming = ItemsetNames(itemsets, numbers, names)
    numbers = numbers[np.lexsort((naming.places(numbers), -itemsets.supports[numbers]))[:top]]
    return numbers, naming.names(numbers)


def top_rules(
    itemsets: Itemsets, rules: Rules, supports: Integers, names: Sequence[str], top: int | None
) -> tuple[Rules, list[ItemNames], list[ItemNames]]:
    """The first `top` rules by falling confidence and support, and the names of their sides."""
    rules = rules.select(top_positions(rules.confidences(supports), top))
    naming = ItemsetNames(itemsets, np.append(rules.antecedents, rules.consequents), names)
    keys: list[NDArray[Any]] = [
        naming.places(rules.consequents),
        naming.places(rules.antecedents),
        -supports[rules.unions],
        -rules.confidences(supports),
    ]
    rules = rules.select(np.lexsort(keys)[:top])
    return rules, naming.names(rules.antecedents), naming.names(rules.consequents)
