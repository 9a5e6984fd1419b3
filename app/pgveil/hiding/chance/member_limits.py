"""The limits that keep single members of a pattern's groups from showing what the groups hide."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pgveil.hiding.chance.contrast import BAND, Contrast
from pgveil.hiding.chance.cut_limits import FEW_ROWS
from pgveil.hiding.chance.rows import Rows, Split
from pgveil.mining.arrays import find, joined
from pgveil.mining.member_pairs import MemberPairs, MemberRows
from pgveil.policy import Itemset

RAISED = 2.75  # standard deviations, from which on a pair gets a limit
RELATED = 6.0  # a pattern with such a pair is hidden, whatever its own lift
MOST_PAIRS = 40  # that one look at a pattern adds


class MemberLimits:
    def __init__(self, rows: Rows) -> None:
        self._rows, self._members = rows, rows.inputs.members
        self._size = int(np.count_nonzero(rows.inputs.sizes))
        self._watched: dict[Split, set[tuple[int, int]]] = defaultdict(set)

    def is_related(self, split: Split) -> bool:
        return bool(self._has_groups(split) and self._raised(*self._sides(split), RELATED))

    def contrasts(self, split: Split, random: np.random.Generator) -> Iterator[Contrast]:
        """A pair that has once been raised keeps its limit, or its rows would be put back."""
        if not self._has_groups(split):
            return
        rows, (one, rest) = self._rows, self._sides(split)
        self._watched[split].update(self._raised(one, rest, RAISED))
        every = self._side((split.item,), split.rest, all_rows=True)
        for member, other in sorted(self._watched[split]):
            holders, others = rows.holders[split.item], rest.holding(other)
            share, sizes = len(others) / self._size, np.full(2, self._size)
            cuts = (find(every.holding(member), holders) >= 0).astype(np.int32)
            values = (find(others, holders) >= 0).astype(np.float64) - share
            contrast = Contrast(cuts, values, sizes, np.full(2, share * (1 - share)))
            yield contrast.within(-np.inf, np.array([np.inf, random.uniform(0, BAND[0])]))

    def _has_groups(self, split: Split) -> bool:
        return bool(self._members.groups.members.sizes[[split.item, *split.rest]].max() > 1)

    def _raised(self, one: MemberRows, rest: MemberRows, limit: float) -> list[tuple[int, int]]:
        found = MemberPairs.count(one, rest, self._size)
        excess = (found.observed - found.expected - FEW_ROWS / 2) / found.deviation.clip(1)
        highest = np.argsort(-excess, kind="stable")[:MOST_PAIRS]
        highest = highest[excess[highest] > limit]
        return list(zip(found.ones[highest].tolist(), found.rests[highest].tolist(), strict=True))

    def _sides(self, split: Split) -> tuple[MemberRows, MemberRows]:
        return self._side((split.item,), split.rest), self._side(split.rest, (split.item,))

    def _side(self, items: Itemset, others: Itemset, *, all_rows: bool = False) -> MemberRows:
        members, rows = self._members, self._rows
        own = joined(members.behind(item).items for item in items)
        own = own[members.groups.telling_members(items, others)[members.numbers[own]]]
        if all_rows:
            return MemberRows(
                rows.holders[items[0]], members.transactions[own], members.numbers[own]
            )
        own = own[~rows.deletions.gone[own]]
        holders = rows.showing(items)
        own = own[find(holders, members.transactions[own]) >= 0]
        return MemberRows(holders, members.transactions[own], members.numbers[own])
