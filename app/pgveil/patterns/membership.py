"""Which groups each item is in tonight. No database."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from pgveil.patterns.named_policy import NamedPolicy
from pgveil.patterns.products import ProductList

_ONE = Fraction(1)


@dataclass(frozen=True)
class Membership:
    """Methods take an item's name in any of its spellings.

    `remembered` has each group's members as of the last release. An item that has left the product
    list stays in its groups, since its rows are still out.
    """

    named: NamedPolicy
    products: ProductList
    remembered: Mapping[str, Collection[str]]

    def counts_as(self, item: str) -> list[str]:
        """The identities of the item and of its groups."""
        identity = self.named.identity(item)
        return [identity, *self._groups.get(identity, ())]

    def numbers(self, items: Iterable[str]) -> dict[str, tuple[int, ...]]:
        """For each restrictive one of the items, the policy's items that it is or is in."""
        identity, numbers = self.named.identity, self._numbers
        return {item: found for item in items if (found := numbers.get(identity(item)))}

    def members(self, wanted: Iterable[str], items: Iterable[str]) -> list[str]:
        """Those of the items that are one of the wanted items, or in one of the wanted groups."""
        identities = set(map(self.named.identity, wanted))
        return [item for item in items if not identities.isdisjoint(self.counts_as(item))]

    def sensitivity(self, item: str) -> Fraction:
        """The lowest that the job gives the item or any of its groups."""
        given = self.named.sensitivities
        return min((given[one] for one in self.counts_as(item) if one in given), default=_ONE)

    def is_unlisted(self, item: str) -> bool:
        """Whether the product list leaves open which of the patterns' groups the item is in."""
        return self.column is not None and self.named.identity(item) not in self._listed

    @cached_property
    def column(self) -> str | None:
        """The product column that most of the patterns' groups go by."""
        groups = self.named.restrictive_groups.values()
        columns = Counter(column for group in groups for column in group.where)
        return max(columns, key=columns.__getitem__, default=None)

    def values_of(self, column: str) -> dict[str, set[str]]:
        """By the item's identity."""
        found: dict[str, set[str]] = defaultdict(set)
        for item, values in self.products.values_of(column).items():
            found[self.named.identity(item)] |= values
        return dict(found)

    @cached_property
    def _numbers(self) -> dict[str, tuple[int, ...]]:
        numbers = self.named.numbers
        found = {item: [item, *self._groups.get(item, ())] for item in (*numbers, *self._groups)}
        return {
            item: tuple(sorted(numbers[one] for one in ones if one in numbers))
            for item, ones in found.items()
        }

    @cached_property
    def _groups(self) -> dict[str, set[str]]:
        identity, found = self.named.identity, defaultdict(set)
        in_list = set(map(identity, self.products.items))
        for name, group in self.named.groups.items():
            members = set(map(identity, group.items))
            if group.where:
                members = self._matching(name)
                before = set(map(identity, self.remembered.get(name, ())))
                members |= before - in_list | before & self._blank(name)
            for member in members:
                found[member].add(identity(name))
        return dict(found)

    @cached_property
    def _listed(self) -> set[str]:
        listed = set(map(self.named.identity, self.products.items))
        for name, group in self.named.restrictive_groups.items():
            if group.where:
                listed -= self._blank(name)
        return listed

    def _blank(self, group: str) -> set[str]:
        """The products for which a blank cell decides whether they are in the group."""
        open_ones = self._matching(group, or_blank=True) - self._matching(group)
        columns = self.named.groups[group].where
        return {one for one in open_ones if not all(one in self._valued[c] for c in columns)}

    @cached_property
    def _valued(self) -> dict[str, dict[str, set[str]]]:
        return {column: self.values_of(column) for column in self.products.columns}

    def _matching(self, group: str, *, or_blank: bool = False) -> set[str]:
        items = self.products.matching(self.named.groups[group].where, or_blank=or_blank)
        return set(map(self.named.identity, items))
