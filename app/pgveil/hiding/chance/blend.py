"""Moves and adds victims until no pattern with a chance target stands out."""

import math
from dataclasses import dataclass
from itertools import starmap
from operator import attrgetter

import numpy as np

from pgveil.hiding.chance.companion_limits import CompanionLimits
from pgveil.hiding.chance.contrast import Contrast
from pgveil.hiding.chance.cut_limits import CutLimits, overall
from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.chance.member_limits import MemberLimits
from pgveil.hiding.chance.program import choose_kept
from pgveil.hiding.chance.rows import KEPT, Rows, Split
from pgveil.hiding.keepable import LossCounter
from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.hiding.planner.targets import ChanceRandomness, preferred_items
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Mask, Numbers
from pgveil.mining.cuts import Floats
from pgveil.mining.itemsets import Itemsets
from pgveil.policy import Chance

SWEEPS = 4  # over all patterns, since one's victims move the sums of those that share its items
NOTICED = 0.005  # the share of an item's rows that must change for a second look at its patterns
# After the first sweep, a pair's other item is tried if a repair takes this share of its rows.
SWITCH = 0.1
ROUNDS = 4  # of one program, since the noise that its limits allow depends on the rows that stay
PUT_BACK = 0.1  # the worth of a row that the strategy chose, against 1 to 1.2 for any other
# To keep itemsets that the program's rows would lose:
RESCUES = 3  # further programs
MOST_RESCUED = 32  # itemsets in each
NEARLY = 0.05  # the most holders that one may lack, as a share of the victims
RESCUE_WORTH = 0.25  # what a row gains for each that it holds
# To choose between the programs' results:
LOST_ITEMSET = 15  # counts as so many deletions
# Missing a limit by one standard deviation is as bad as so many times the cost. A slight miss of a
# limit that was drawn at random shows nothing, so misses are squared.
MISSED = 4


@dataclass(frozen=True)
class _Trial:
    split: Split
    states: dict[int, Numbers]
    cost: float  # a logarithm, since a miss multiplies it
    nearly_kept: Itemsets


class Blender:
    def __init__(self, inputs: PlannerInputs, chance: ChanceInputs, victims: Victims) -> None:
        """`victims` are the strategy's, with transactions numbered as baskets."""
        self._inputs, self._policy = inputs, inputs.policy
        everywhere = np.arange(len(chance.source), dtype=np.int32)
        patterns = [pattern.items for pattern in inputs.policy.patterns]
        self._losses = inputs.mining and LossCounter(inputs.mining, patterns, everywhere)
        self.rows = Rows(chance, inputs.policy, victims)
        self.cuts, self.companions = (
            CutLimits(self.rows),
            CompanionLimits(self.rows, self.rows.baskets),
        )
        self.members = MemberLimits(self.rows)
        self.splits = {
            number: Split.of(pattern.items, preferred_items(pattern, inputs)[0])
            for number, pattern in enumerate(self._policy.patterns)
            if Chance() in pattern.targets and len(pattern.items) > 1
        }
        self._related = {
            p
            for p, split in self.splits.items()
            if self.cuts.is_related(split) or self.members.is_related(split)
        }

    def needs_hiding(self, pattern: int) -> bool:
        """Whether there is anything to hide, or a deletion that could have left a mark."""
        return pattern in self._related or any(map(self.rows.has_lost_rows, self._items(pattern)))

    def run(self) -> None:
        changes = np.zeros(len(self.rows.first))  # the share of each item's rows changed so far
        seen: dict[int, Floats] = {}
        for sweep in range(SWEEPS):
            for pattern in filter(self.needs_hiding, self.splits):
                items = list(self._items(pattern))
                if pattern not in seen or (changes[items] - seen[pattern]).max() > NOTICED:
                    before = [self.rows.kept(item) for item in items]
                    self._repair(pattern, is_first=not sweep)
                    for item, kept in zip(items, before, strict=True):
                        changes[item] += (kept != self.rows.kept(item)).sum() / max(len(kept), 1)
                    seen[pattern] = changes[items]
            if self.companions.is_outdated():
                del self.companions  # it may have a copy of all the baskets
                self.companions = CompanionLimits(self.rows, self.rows.release())
                seen.clear()

    def _items(self, pattern: int) -> tuple[int, ...]:
        return self._policy.patterns[pattern].items

    def _repair(self, pattern: int, *, is_first: bool) -> None:
        split, rows = self.splits[pattern], self.rows
        contrasts = self._contrasts(pattern, split)
        kept = rows.kept(split.item)
        if not (_miss(contrasts, kept) or _miss(contrasts, kept, rows.free(split.item, pattern))):
            return
        trials = [self._try(pattern, split, contrasts)]
        other = split.rest[0]
        added = np.count_nonzero(kept) - np.count_nonzero(trials[0].states[split.item] == KEPT)
        may_switch = is_first or added > SWITCH * len(rows.holders[other])
        if may_switch and len(split.rest) == 1 and self._policy.sensitivities[other]:
            rows.update(
                split.item,
                np.where(rows.states[split.item] == pattern, KEPT, rows.states[split.item]),
            )
            split = Split(other, (split.item,))
            trials.append(self._try(pattern, split, self._contrasts(pattern, split)))
        best = min(trials, key=attrgetter("cost"))
        self.splits[pattern] = best.split
        for item, states in best.states.items():
            rows.update(item, states)

    def _try(self, pattern: int, split: Split, contrasts: list[Contrast]) -> _Trial:
        """Rows gain worth while they hold an itemset that is only just lost."""
        rows, item = self.rows, split.item
        random = np.random.default_rng([self._randomness(pattern).shuffle_seed, item])
        is_victim = rows.first[item] == pattern
        worth = random.uniform(1, 1.2, len(is_victim)) * np.where(is_victim, PUT_BACK, 1)
        trials = [self._solve(pattern, split, contrasts, worth)]
        while self._losses and len(trials) <= RESCUES and len(nearly := trials[-1].nearly_kept):
            for holders in self._losses.holders(nearly, rows.holders[item]):
                worth[holders] += RESCUE_WORTH
            trials.append(self._solve(pattern, split, contrasts, worth))
        return min(trials, key=attrgetter("cost"))

    def _solve(
        self, pattern: int, split: Split, contrasts: list[Contrast], worth: Floats
    ) -> _Trial:
        rows, item = self.rows, split.item
        kept, free = rows.kept(item), rows.free(item, pattern)
        margin = self._randomness(pattern).margin
        for _ in range(ROUNDS):
            if free.any():
                limits = overall(contrasts[0], margin, kept) + contrasts
                kept = choose_kept(limits, kept, free, worth)
            if not _miss(overall(contrasts[0], margin, kept) + contrasts, kept, free):
                break
        states = {one: rows.states[one] for one in self._items(pattern)}
        states[item] = np.where(free, np.where(kept, KEPT, pattern), states[item]).astype(np.int32)
        own = {one: rows.holders[one][states[one] == pattern] for one in states}
        weight = rows.inputs.members.weight(Victims.of([*starmap(Victims.of_item, own.items())]))
        lost = nearly = Itemsets.uncounted([])
        if self._losses:
            lost = self._losses.lost(own[item], np.full_like(own[item], item))
            short = self._losses.mining.min_support - lost.supports
            nearest = np.argsort(short, kind="stable")[:MOST_RESCUED]
            nearly = lost.select(nearest[short[nearest] <= NEARLY * len(own[item])])
        cost = math.log1p(weight + LOST_ITEMSET * len(lost))
        return _Trial(split, states, cost + _miss(contrasts, kept) ** 2 * math.log(MISSED), nearly)

    def _contrasts(self, pattern: int, split: Split) -> list[Contrast]:
        seed = self._randomness(pattern).shuffle_seed
        lasting = np.random.default_rng(seed)
        nightly = np.random.default_rng([seed, len(self.rows.baskets)])
        by_cuts = self.cuts.contrasts(split, nightly)
        by_companions = self.companions.contrasts(split, lasting, nightly)
        return [*by_cuts, *by_companions, *self.members.contrasts(split, nightly)]

    def _randomness(self, pattern: int) -> ChanceRandomness:
        return ChanceRandomness.of(self._policy.names(self._items(pattern)), self._inputs.seed)


def _miss(contrasts: list[Contrast], kept: Mask, free: Mask | None = None) -> float:
    """With `free`, only as far as those rows are meant to help."""
    return max(one.miss(kept, kept if free is None else free) for one in contrasts)
