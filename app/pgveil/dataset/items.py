"""The source's items, and which of them are the job's."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from pgveil.catalogue import policies
from pgveil.catalogue.releases import last_release, loaded_source
from pgveil.dataset.dataset import Dataset
from pgveil.patterns.change import PolicyChange, compare
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.patterns.spellings import check_names

_SHORTEST_CUT_OFF = 3


@dataclass(frozen=True)
class Items:
    dataset: Dataset
    named: NamedPolicy  # with the names that the database calls equal as one item
    ids: dict[str, int]  # of every item that the source has ever held
    supports: dict[str, int]

    @cached_property
    def restrictive(self) -> dict[str, int]:
        """The number in the policy of each name that is one of its items."""
        return self.named.numbers(self.ids)

    def synonyms(self) -> list[tuple[str, str]]:
        """The pairs of names that the job treats as one item, the second of which is on sale."""
        groups = defaultdict(list)
        for name in self.ids if self.named.has_synonyms else ():
            groups[self.named.identity(name)].append(name)
        pairs = (pair for names in groups.values() for pair in permutations(names, 2))
        return [(one, other) for one, other in pairs if self.supports[other]]

    def policy_change(self, transactions: int) -> PolicyChange:
        """How the job's patterns differ from those of the last release."""
        old, old_numbers = policies.load(self.dataset.job)
        policy = self.named.policy
        numbers = self.named.numbers([*old_numbers, *policy.items]) | self.restrictive
        return compare((old, old_numbers), (policy, numbers), self.supports, transactions)


def _cut_off_names(dataset: Dataset, named: NamedPolicy) -> list[tuple[str, str]]:
    """A file may end in the middle of an item, and "diape" gives as much away as "diapers"."""
    pairs = []
    for name in set(dataset.column("policy.items_of_last_transaction")) - set(named.names()):
        if len(name) >= _SHORTEST_CUT_OFF and not name.isdigit():
            pairs += [(whole, name) for whole in named.policy.items if whole.startswith(name)][:1]
    return pairs


def match_items(dataset: Dataset, named: NamedPolicy) -> Items:
    """Find the job's names among the source's, or refuse the job."""
    shape, last = dataset.shape, last_release(dataset.job)
    source = loaded_source(dataset.job)
    if source and source.unfinished_digest is not None:
        named = named.given_equal(_cut_off_names(dataset, named))
    elif shape.has_equal_spellings:
        wanted = {"names": named.names(), "type": shape.item.base_type}
        named = named.given_equal(dataset.column("policy.equal_names", wanted))
    rows = dataset.execute("policy.items").fetchall()
    supports = {name: support for name, _, support in rows}
    # An item that has left vouches for a name only if a release came from the same item column.
    remembered = bool(last and last.shape.item.name.lower() == shape.item.name.lower())
    check_names(named, supports, remembered=remembered)
    return Items(dataset, named, {name: item_id for name, item_id, _ in rows}, supports)
