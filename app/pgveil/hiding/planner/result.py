"""What the planner returns: the victims, and the figures that a run reports about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pgveil.hiding.planner.marks import (
    ABSENT,
    HIDDEN,
    RETRACTED,
    RETURNING,
    UNPUBLISHED,
    Marks,
    Scope,
)
from pgveil.hiding.planner.targets import PatternSupport
from pgveil.hiding.planner.working_copy import WorkingCopy
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Integers, Numbers, inverted
from pgveil.policy import Itemset


@dataclass(frozen=True)
class Shortfall:
    """A pattern with a chance target that a reader can tell from unrelated items."""

    pattern: int
    by: str  # what shows it, such as a column
    already_out: bool  # whether published rows have a part in that
    needs_hiding: bool = True  # False if it had nothing to hide and its items have no victims
    is_cut: bool = True


@dataclass(frozen=True)
class Decision:
    """The new victims and the retracted rows that stay out, in parallel arrays."""

    transactions: Numbers
    items: Numbers
    deletions: int  # the rows of the source that go with them, and with `elsewhere`
    in_source: list[Numbers]  # for each pattern, its holders there
    supports: list[int]  # for each pattern, in the release to come
    already_out: list[int]  # for each pattern, published occurrences that this run takes back
    excess: list[int]  # for each pattern, the occurrences by which all copies miss its targets
    missed: list[int]  # the patterns that miss a target in the release to come
    with_room: list[int]  # those that could have another occurrence there
    in_all_copies: Mapping[Itemset, int]  # the supports of the patterns, their parts and ()
    useful: Integers  # for each transaction, the victims, earlier ones too, in its occurrences
    lower_bound: float | None = None  # if the strategy gives one: no valid victims weigh less
    proven: bool | None = None  # whether these victims reach that bound
    # Victims in transactions that hold no pattern, which are numbered as baskets.
    elsewhere: Victims = field(default_factory=Victims.of)
    shortfalls: tuple[Shortfall, ...] = ()

    @property
    def supports_before(self) -> list[int]:
        return list(map(len, self.in_source))

    @property
    def useful_deletions(self) -> int:
        return int(self.useful.sum())

    @property
    def short_of_rows(self) -> list[int]:
        """The patterns that the unpublished rows were not enough for."""
        return sorted({*self.missed, *np.flatnonzero(self.already_out).tolist()})

    @property
    def victims(self) -> Victims:
        return Victims(self.transactions, self.items)

    def by_basket(self, baskets: Numbers) -> Victims:
        """All the victims, given the basket of each sensitive transaction."""
        return Victims.of([Victims(baskets[self.transactions], self.items), self.elsewhere])


def decision_of(working: WorkingCopy) -> Decision:
    victims, supports = working.rows.victims(), working.supports
    holders = zip(working.inputs.pattern_holders, supports.occurrences, strict=True)
    in_source = [transactions[marks & ABSENT == 0] for transactions, marks in holders]
    release = supports.patterns[Scope.RELEASE]
    return Decision(
        victims.transactions,
        victims.items,
        deletions=int(np.count_nonzero(working.rows.deletions.gone)),
        in_source=in_source,
        supports=[current.support for current in release],
        already_out=list(
            map(_taken_back, supports.occurrences_before, supports.occurrences, strict=True)
        ),
        excess=[current.excess() for current in supports.patterns[Scope.ALL_COPIES]],
        missed=[number for number, current in enumerate(release) if current.excess()],
        with_room=[number for number, current in enumerate(release) if current.has_room()],
        in_all_copies=_counts(supports.patterns[Scope.ALL_COPIES]),
        useful=_useful_deletions(working, in_source),
    )


def _counts(patterns: list[PatternSupport]) -> dict[Itemset, int]:
    shared = {(): patterns[0].transactions, **patterns[0].parts} if patterns else {}
    return shared | {current.pattern.items: current.support for current in patterns}


def _useful_deletions(working: WorkingCopy, in_source: list[Numbers]) -> Integers:
    """Count the victims that lie in an occurrence of a pattern that is still in the policy."""
    rows, inputs = working.rows, working.inputs
    itemsets = (pattern.items for pattern in inputs.policy.patterns)
    in_occurrence, count = np.zeros(len(inputs.sizes), np.bool_), np.zeros_like(inputs.sizes)
    for item, patterns in enumerate(inverted(itemsets, len(rows.marks))):
        deleted = rows.transactions[item][rows.marks[item] & (HIDDEN | RETRACTED) > 0]
        in_occurrence[deleted] = False
        for pattern in patterns:
            in_occurrence[in_source[pattern]] = True
        count[deleted] += in_occurrence[deleted]
    return count


def _taken_back(before: Marks, after: Marks) -> int:
    published = before & (UNPUBLISHED | RETURNING | Scope.RELEASE.value) == 0
    return int(np.count_nonzero(after[published] & Scope.RELEASE.value))
