"""From the lookup tables to arrays for the planner, and from its decision back to rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from pgveil.dataset import lookups
from pgveil.dataset.items import Items
from pgveil.dataset.subset import Subset
from pgveil.dataset.working_set import Outside
from pgveil.hiding.members import Members
from pgveil.hiding.planner.inputs import KNOWN, RELEASABLE, PlannerInputs, RowState, ScopeCounts
from pgveil.hiding.planner.result import Decision
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Integers, Numbers, find, inverted, joined
from pgveil.mining.groups import Groups
from pgveil.policy import Chance, Itemset, Share


@dataclass(frozen=True)
class Holders:
    """The sensitive transactions that hold an item, and what earlier runs did with those rows."""

    ranks: Numbers  # rising
    states: NDArray[np.uint8]

    @classmethod
    def all(cls, ranks: Numbers, state: RowState) -> Holders:
        return cls(ranks, np.full(len(ranks), state, dtype=np.uint8))

    def __or__(self, other: Holders) -> Holders:
        """The holders of either of two spellings."""
        both = Holders.all(np.union1d(self.ranks, other.ranks), RowState.HIDDEN)
        for holders in (self, other):
            both.states[both.ranks.searchsorted(holders.ranks)] |= holders.states
        return both


class LookupArrays:
    """`has_ledger` is False where the run starts a new one."""

    def __init__(self, items: Items, working: Subset, *, has_ledger: bool) -> None:
        self._items, self._dataset, self._policy = items, items.dataset, items.named.policy
        self._working = working
        self._sizes = joined(_integers(part) for _, part in self._dataset.execute("lookup.sizes"))
        self._by_pattern = _rising(self._dataset.execute("lookup.pattern_holders"))
        state = RowState.PUBLISHED if has_ledger else RowState.NEW
        self._by_id = {
            item_id: Holders.all(ranks, state)
            for item_id, ranks in _rising(self._dataset.execute("lookup.item_holders")).items()
        }
        self._not_restrictive: list[Holders] = []  # the ledger's rows of other items
        if has_ledger:
            self._mark_earlier_rows()
        self._ids = [  # of each member's spellings
            [item_id for name in spellings if (item_id := items.ids[name]) in self._by_id]
            for spellings in items.members.values()
        ]
        nobody = [Holders.all(_integers(b""), RowState.NEW)]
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

    def planner_inputs(self, outside: Outside) -> PlannerInputs:
        dataset, policy = self._dataset, self._policy
        (transactions,) = dataset.row(
            "lookup.count_transactions", table=self._working.of("transactions")
        )
        release = all_copies = self._counts(transactions, all_copies=False)
        if dataset.value("victims.any_absent"):
            all_copies = self._counts(transactions, all_copies=True)
        return PlannerInputs(
            replace(policy, sensitivities=tuple(map(self._sensitivity, policy.items))),
            pattern_holders=[self._by_pattern[number] for number in range(len(policy.patterns))],
            members=self._members,
            states=self._states,
            item_supports=np.array(self._items.policy_supports, np.int32),
            sizes=self._sizes,
            release=_with(release, outside.release),
            all_copies=_with(all_copies, outside.all_copies),
            seed=dataset.job.secret,
        )

    def add_victims(self, decision: Decision, sample: Subset) -> None:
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
        names = "ranks", "item_ids", "retracted", "new"
        self._dataset.execute(
            "victims.add_chosen", _literals(dict(zip(names, np.hstack(rows), strict=True)))
        )
        if elsewhere := decision.elsewhere:
            chosen_rows = {"numbers": elsewhere.transactions, "items": elsewhere.items}
            self._dataset.execute(
                "victims.add_elsewhere", _literals(chosen_rows), table=sample.of("transactions")
            )

    def keep(self, decision: Decision) -> None:
        """Leave the working set in the lookups, for the next run."""
        absent = [
            np.setdiff1d(self._by_pattern[n], own, True) for n, own in enumerate(decision.in_source)
        ]
        arrays = {
            "ranks": np.flatnonzero(decision.useful),
            "useful": decision.useful[decision.useful > 0],
            "absent_ranks": joined(absent),
            "absent_patterns": np.arange(len(absent)).repeat(list(map(len, absent))),
        }
        self._dataset.execute("lookup.keep", _literals(arrays))
        lookups.install(self._items, decision.in_all_copies)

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
        baskets = self._dataset.compose(
            "fragment.visible_baskets", rows=self._working.of("transaction_items")
        )
        counts = lookups.count(self._dataset, baskets, scope) if parts else Counter()
        return ScopeCounts(transactions, sizes, {part: counts[part] for part in parts}, {})


def _with(inside: ScopeCounts, outside: Counter[Itemset]) -> ScopeCounts:
    supports = {part: count + outside[part] for part, count in inside.supports.items()}
    return ScopeCounts(inside.transactions + outside[()], inside.sizes, supports, outside)


def _literals(arrays: Mapping[str, Integers]) -> dict[str, str]:
    """The text of an integer[] is far quicker to send than a list."""
    return {name: f"{{{str(array.tolist())[1:-1]}}}" for name, array in arrays.items()}


def _integers(packed: bytes) -> Numbers:
    return np.frombuffer(packed, ">i4").astype(np.int32)


def _rising(parts: Iterable[tuple[int, bytes]]) -> dict[int, Numbers]:
    """For each number, the distinct ranks in all its parts."""
    packed = defaultdict(list)
    for number, part in parts:
        packed[number].append(part)
    found: dict[int, Numbers] = defaultdict(lambda: _integers(b""))
    for number, own in packed.items():
        ranks = np.sort(_integers(b"".join(own)))
        found[number] = ranks[np.diff(ranks, prepend=-1) > 0]
    return found
