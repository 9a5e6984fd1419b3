"""From the lookup tables to arrays for the planner, and from its decision back to rows."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from pgveil.dataset.items import Items
from pgveil.hiding.members import Members
from pgveil.hiding.planner.inputs import KNOWN, RELEASABLE, PlannerInputs, RowState, ScopeCounts
from pgveil.hiding.planner.result import Decision
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Numbers, find, inverted, joined
from pgveil.mining.groups import Groups
from pgveil.policy import Chance, Itemset, Share


@dataclass(frozen=True)
class Holders:
    """The sensitive transactions that hold an item, and what earlier runs did with those rows."""

    ranks: Numbers  # rising
    states: NDArray[np.uint8]

    @classmethod
    def all(cls, ranks: Numbers, state: RowState) -> "Holders":
        return cls(ranks, np.full(len(ranks), state, dtype=np.uint8))

    def __or__(self, other: "Holders") -> "Holders":
        """The holders of either of two spellings."""
        both = Holders.all(np.union1d(self.ranks, other.ranks), RowState.HIDDEN)
        for holders in (self, other):
            both.states[both.ranks.searchsorted(holders.ranks)] |= holders.states
        return both


class LookupArrays:
    """`has_ledger` is False where the run starts a new one."""

    def __init__(self, items: Items, *, has_ledger: bool) -> None:
        self._items, self._dataset, self._policy = items, items.dataset, items.named.policy
        self._has_ledger = has_ledger
        self._sizes = _integers(self._dataset.value("lookup.sizes"))
        state = RowState.PUBLISHED if has_ledger else RowState.NEW
        self._by_id = {
            item_id: Holders.all(_integers(ranks), state)
            for item_id, ranks in self._dataset.execute("lookup.item_holders")
        }
        self._not_restrictive: list[Holders] = []  # the ledger's rows of other items
        if has_ledger:
            self._mark_earlier_rows()
        self._ids = [  # of each member's spellings
            [item_id for name in spellings if (item_id := items.ids[name]) in self._by_id]
            for spellings in items.members.values()
        ]
        nobody = [Holders.all(_integers(None), RowState.NEW)]
        spelt = ([self._by_id[item_id] for item_id in ids] for ids in self._ids)
        self._by_member = [reduce(Holders.__or__, holders or nobody) for holders in spelt]
        self._states = np.concatenate([one.states for one in self._by_member + nobody])

    @cached_property
    def _members(self) -> Members:
        items, names = self._items, list(self._items.members)
        numbers = items.membership.numbers(names).values()
        counts = [len(holders.ranks) for holders in self._by_member]
        return Members(
            joined(holders.ranks for holders in self._by_member),
            np.arange(len(names), dtype=np.int32).repeat(counts),
            self._states & RELEASABLE > 0,
            Groups.of(inverted(numbers, len(self._policy.items)), len(names)),
            items.sensitivities(names),
        )

    def planner_inputs(self, transactions: int) -> PlannerInputs:
        dataset, policy = self._dataset, self._policy
        sent = dict(dataset.execute("lookup.pattern_holders").fetchall())
        release = all_copies = self._counts(transactions, all_copies=False)
        if dataset.value("victims.any_absent"):
            all_copies = self._counts(transactions, all_copies=True)
        return PlannerInputs(
            replace(policy, sensitivities=tuple(map(self._sensitivity, policy.items))),
            pattern_holders=[_integers(sent.get(number)) for number in range(len(policy.patterns))],
            members=self._members,
            states=self._states,
            item_supports=np.array(self._items.policy_supports, np.int32),
            sizes=self._sizes,
            release=release,
            all_copies=self._with_departed(all_copies) if self._has_ledger else all_copies,
            seed=dataset.job.secret,
        )

    def add_victims(self, decision: Decision) -> None:
        """A victim goes in every spelling that could be released."""
        members = self._members
        gone = members.rows(decision.victims)
        rows: list[Numbers] = [np.empty((4, 0), dtype=np.int32)]
        chosen = Victims(members.transactions[gone], members.numbers[gone]).by_item()
        for member, transactions in chosen.items():
            for item_id in self._ids[member]:
                spelt, united = self._by_id[item_id], self._by_member[member]
                hit = (find(transactions, spelt.ranks) >= 0) & (spelt.states & RELEASABLE > 0)
                ranks = spelt.ranks[hit]
                states = united.states[united.ranks.searchsorted(ranks)]
                flags = states & KNOWN > 0, states != RowState.RETRACTED
                rows.append(np.stack([ranks, np.full_like(ranks, item_id), *flags]))
        arrays = map(_literal, np.hstack(rows).tolist())
        names = "ranks", "item_ids", "retracted", "new"
        self._dataset.execute("victims.add_chosen", dict(zip(names, arrays, strict=True)))
        if elsewhere := decision.elsewhere:
            chosen_rows = {"numbers": elsewhere.transactions, "items": elsewhere.items}
            self._dataset.execute(
                "victims.add_elsewhere", {k: _literal(v.tolist()) for k, v in chosen_rows.items()}
            )

    def _sensitivity(self, name: str) -> Fraction:
        """An item has that of its groups too. A group whose members are all protected has 0."""
        items, sensitivity = self._items, self._items.membership.sensitivity
        members = items.resolved.members[items.named.numbers[items.named.identity(name)]]
        return sensitivity(name) if not members or any(map(sensitivity, members)) else Fraction()

    def _mark_earlier_rows(self) -> None:
        marks = [
            (item, ranks, RowState.NEW)
            for item, ranks in self._dataset.execute("victims.unpublished")
        ]
        for item_id, known, in_source, ranks in self._dataset.execute("victims.earlier"):
            seen = RowState.RETRACTED if in_source else RowState.ABSENT
            marks.append((item_id, ranks, seen if known else RowState.HIDDEN))
        for item_id, ranks, state in marks:
            if holders := self._by_id.get(item_id):
                holders.states[holders.ranks.searchsorted(_integers(ranks))] = state
            else:
                self._not_restrictive.append(Holders.all(_integers(ranks), state))

    def _counts(self, transactions: int, *, all_copies: bool) -> ScopeCounts:
        patterns, scope = self._policy.patterns, {"all_copies": all_copies}
        sizes, visible = self._sizes.copy(), RELEASABLE | KNOWN if all_copies else RELEASABLE
        for holders in (*self._by_id.values(), *self._not_restrictive):
            sizes[holders.ranks[holders.states != RowState.ABSENT]] -= 1
        for holders in (*self._by_member, *self._not_restrictive):
            sizes[holders.ranks[holders.states & visible > 0]] += 1
        # Each of these counts is a pass over data, made only if some target depends on it.
        if any(isinstance(target, Share | Chance) for one in patterns for target in one.targets):
            transactions -= self._dataset.value("victims.emptied", scope)
        parts = {part for pattern in patterns for part in pattern.parts()}
        counts = self._count("fragment.visible_baskets", scope) if parts else {}
        return ScopeCounts(transactions, sizes, {part: counts.get(part, 0) for part in parts}, {})

    def _with_departed(self, scope: ScopeCounts) -> ScopeCounts:
        """A reader who keeps every copy still has the transactions that have left the source."""
        if not (departed := self._dataset.value("ledger.count_departed")):
            return scope
        counts = self._count("fragment.departed_baskets", None)
        supports = {part: count + counts.get(part, 0) for part, count in scope.supports.items()}
        return ScopeCounts(scope.transactions + departed, scope.sizes, supports, counts)

    def _count(self, fragment: str, scope: dict[str, bool] | None) -> dict[Itemset, int]:
        baskets = self._dataset.compose(fragment)
        counted = self._dataset.execute("lookup.count_itemsets", scope, baskets=baskets)
        return {tuple(items): count for items, count in counted}


def _literal(numbers: list[int]) -> str:
    """The text of an integer[], which is far quicker to send than a list."""
    return f"{{{str(numbers)[1:-1]}}}"


def _integers(sent: bytes | None) -> Numbers:
    """An integer[] as array_send gives it: a header of five words, then lengths and values."""
    return np.frombuffer(sent or b"", dtype=">i4")[6::2].astype(np.int32)
