"""The source's items, and which of them are the job's."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, permutations

from pgveil.catalogue import policies
from pgveil.catalogue.releases import last_release, loaded_source, published_views
from pgveil.dataset.dataset import Dataset
from pgveil.mining.arrays import inverted
from pgveil.mining.roll_up import RollUp
from pgveil.patterns.change import PolicyChange, ResolvedPolicy, compare
from pgveil.patterns.group_checks import check_groups
from pgveil.patterns.membership import Membership
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.patterns.products import ProductList
from pgveil.patterns.spellings import check_names
from pgveil.slice import Slice

_SHORTEST_CUT_OFF = 3


@dataclass(frozen=True)
class Items:
    dataset: Dataset
    membership: Membership
    ids: dict[str, int]  # of every item that the source has ever held
    supports: dict[str, int]

    @property
    def named(self) -> NamedPolicy:
        """With the names that the database calls equal as one item."""
        return self.membership.named

    @cached_property
    def restrictive(self) -> dict[str, tuple[int, ...]]:
        """For each name, the numbers of the policy's items that it is or is a member of."""
        return self.membership.numbers(self.ids)

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The spellings of each restrictive item, under the job's name for it or the first."""
        named, found = self.named, defaultdict(list)
        own = (name for name in named.policy.items if name not in named.groups)
        usual = {named.identity(name): name for name in own}
        for name in self.restrictive:
            found[usual.setdefault(named.identity(name), name)].append(name)
        return {name: found[name] for name in usual.values()}

    @cached_property
    def resolved(self) -> ResolvedPolicy:
        policy, groups = self.named.policy, self.named.groups
        names = list(self.restrictive)
        places = inverted(self.restrictive.values(), len(policy.items))
        definitions = [groups[name].definition if name in groups else None for name in policy.items]
        return ResolvedPolicy(policy, [[names[n] for n in own] for own in places], definitions)

    @cached_property
    def policy_supports(self) -> list[int]:
        """For a group, the sum of its members' supports."""
        return [sum(map(self.supports.__getitem__, names)) for names in self.resolved.members]

    @cached_property
    def on_sale(self) -> set[str]:
        return {name for name, support in self.supports.items() if support}

    @cached_property
    def unlisted(self) -> list[int]:
        """The ids of the items whose rows must wait."""
        names = self.on_sale if self.membership.column else ()
        return sorted(self.ids[name] for name in names if self.membership.is_unlisted(name))

    def sensitivities(self, names: Sequence[str]) -> dict[int, Fraction]:
        """By place among the names, for the restrictive items that do not have 1."""
        places = ((place, name) for place, name in enumerate(names) if name in self.members)
        found = ((place, self.membership.sensitivity(name)) for place, name in places)
        return {place: value for place, value in found if value != 1}

    def roll_up(self, names: Sequence[str]) -> RollUp:
        """As an analyst would see the items who looks for the job's patterns.

        A restrictive item counts as the policy's items that it is in. Any other counts as its
        category, if the groups have one, and as itself if the patterns name single items.
        """
        policy, column = self.named.policy, self.membership.column
        if not self.named.restrictive_groups:
            return RollUp(names)
        numbers = self.membership.numbers(names)
        values = self.membership.values_of(column) if column else {}
        has_items = len(self.named.restrictive_groups) < len(policy.items)

        def counts_as(name: str) -> list[str]:
            if name in numbers:
                return policy.names(numbers[name])
            found = [f"{column}={value}" for value in values.get(self.named.identity(name), ())]
            return found + [name] * (has_items or not found)

        return RollUp.of(names, counts_as, policy.items)

    def with_members(self, part: Slice) -> Slice:
        holding = {name: self.membership.members([name], self.ids) for name in part.holding}
        return replace(part, members=holding)

    def synonyms(self) -> list[tuple[str, str]]:
        """The pairs of names that the job treats as one item, the second of which is on sale."""
        groups = defaultdict(list)
        for name in self.ids if self.named.has_synonyms else ():
            groups[self.named.identity(name)].append(name)
        pairs = (pair for names in groups.values() for pair in permutations(names, 2))
        return [(one, other) for one, other in pairs if self.supports[other]]

    def policy_change(self, transactions: int) -> PolicyChange:
        """How the job's patterns differ from those of the last release."""
        old, new = policies.load(self.dataset.job), self.resolved
        names = {name for names in (old.policy.items, *old.members) for name in names}
        spelt = [set(members) for members in new.members]  # in the old job's spellings too
        for name, numbers in self.membership.numbers(names).items():
            for number in numbers:
                spelt[number].add(name)
        return compare(old, replace(new, members=spelt), self.supports, transactions)


def _cut_off_names(dataset: Dataset, named: NamedPolicy) -> list[tuple[str, str]]:
    """A file may end in the middle of an item, and "diape" gives as much away as "diapers"."""
    listed = (group.items for group in named.restrictive_groups.values())
    wholes = [name for name in chain(named.policy.items, *listed) if name not in named.groups]
    pairs = []
    for name in set(dataset.column("policy.items_of_last_transaction")) - set(named.names()):
        if len(name) >= _SHORTEST_CUT_OFF and not name.isdigit():
            pairs += [(whole, name) for whole in wholes if whole.startswith(name)][:1]
    return pairs


def match_items(
    dataset: Dataset, named: NamedPolicy, products: ProductList, published: list[str] | None = None
) -> Items:
    """Find the job's names among the source's, or refuse the job.

    With the items that are `published`, a variant that only newer data has is no fault.
    """
    shape, last = dataset.shape, last_release(dataset.job)
    source = loaded_source(dataset.job)
    if source and source.unfinished_digest is not None:
        named = named.given_equal(_cut_off_names(dataset, named))
    elif shape.has_equal_spellings:
        wanted = {"names": [*named.names(), *products.items], "type": shape.item.base_type}
        named = named.given_equal(dataset.column("policy.equal_names", wanted))
    rows = dataset.execute("policy.items").fetchall()
    supports = {name: support for name, _, support in rows}
    # An item that has left vouches for a name only if a release came from the same item column.
    remembered = bool(last and last.shape.item.name.lower() == shape.item.name.lower())
    on_sale = (name for name, support in supports.items() if support)
    check_names(named, supports, published or on_sale, remembered=remembered)
    membership = Membership(named, products, _last_members(dataset) if products.columns else {})
    check_groups(membership, supports, remembered=remembered)
    return Items(dataset, membership, {name: item_id for name, item_id, _ in rows}, supports)


def _last_members(dataset: Dataset) -> dict[str, Collection[str]]:
    parts = filter(None, (view.slice for view in published_views(dataset.job).values()))
    held = {name: members for part in parts for name, members in part.members.items()}
    return held | policies.load(dataset.job).groups
