"""Moves and adds victims until no pattern with a chance target stands out."""

import math
from dataclasses import dataclass
from functools import partial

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
from pgveil.policy import Chance

SWEEPS = 4  # over all patterns, since one's victims move the sums of those that share its items
NOTICED = 0.005  # the share of an item's rows that must change for a second look at its patterns
ROUNDS = 4  # of one program, since the noise that its limits allow depends on the rows that stay
PUT_BACK = 0.1  # the worth of a row that the strategy chose, against 1 to 1.2 for any other
# To choose between the items of a pair:
LOST_ITEMSET = 20  # counts as so many deletions
MISSED = 4  # missing a limit by one standard deviation is as bad as so many times the cost


@dataclass(frozen=True)
class _Trial:
    split: Split
    states: dict[int, Numbers]
    missed: float  # in standard deviations
    weight: float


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

    def is_hidden(self, pattern: int) -> bool:
        """Whether there is anything to hide, or a deletion that could have left a mark."""
        return pattern in self._related or any(map(self.rows.has_lost_rows, self._items(pattern)))

    def run(self) -> None:
        changes = np.zeros(len(self.rows.first))  # the share of each item's rows changed so far
        seen: dict[int, Floats] = {}
        for sweep in range(SWEEPS):
            for pattern in filter(self.is_hidden, self.splits):
                items = list(self._items(pattern))
                if pattern not in seen or (changes[items] - seen[pattern]).max() > NOTICED:
                    before = [self.rows.kept(item) for item in items]
                    self._repair(pattern, may_switch=not sweep)
                    for item, kept in zip(items, before, strict=True):
                        changes[item] += (kept != self.rows.kept(item)).sum() / max(len(kept), 1)
                    seen[pattern] = changes[items]
            if self.companions.is_outdated():
                del self.companions  # it may have a copy of all the baskets
                self.companions = CompanionLimits(self.rows, self.rows.release())
                seen.clear()

    def _items(self, pattern: int) -> tuple[int, ...]:
        return self._policy.patterns[pattern].items

    def _repair(self, pattern: int, *, may_switch: bool) -> None:
        split, rows = self.splits[pattern], self.rows
        contrasts = self._contrasts(pattern, split)
        kept = rows.kept(split.item)
        if not (_miss(contrasts, kept) or _miss(contrasts, kept, rows.free(split.item, pattern))):
            return
        trials = [self._try(pattern, split, contrasts)]
        other = split.rest[0]
        if may_switch and len(split.rest) == 1 and self._policy.sensitivities[other]:
            rows.update(
                split.item,
                np.where(rows.states[split.item] == pattern, KEPT, rows.states[split.item]),
            )
            split = Split(other, (split.item,))
            trials.append(self._try(pattern, split, self._contrasts(pattern, split)))
        best = min(trials, key=partial(self._cost, pattern)) if len(trials) > 1 else trials[0]
        self.splits[pattern] = best.split
        for item, states in best.states.items():
            rows.update(item, states)

    def _cost(self, pattern: int, trial: _Trial) -> float:
        """A logarithm, since each standard deviation of a miss multiplies the cost."""
        item, lost = trial.split.item, 0
        if self._losses:
            victims = self.rows.holders[item][trial.states[item] == pattern]
            lost = self._losses.lost(victims, np.full_like(victims, item))
        return math.log1p(trial.weight + LOST_ITEMSET * lost) + trial.missed * math.log(MISSED)

    def _try(self, pattern: int, split: Split, contrasts: list[Contrast]) -> _Trial:
        rows, item = self.rows, split.item
        kept, free = rows.kept(item), rows.free(item, pattern)
        random = np.random.default_rng([self._randomness(pattern).shuffle_seed, item])
        worth = random.uniform(1, 1.2, len(kept)) * np.where(rows.first[item] == KEPT, 1, PUT_BACK)
        margin = self._randomness(pattern).margin
        for _ in range(ROUNDS):
            if free.any():
                limits = overall(contrasts[0], margin, kept) + contrasts
                kept = choose_kept(limits, kept, free, worth)
            if not _miss(overall(contrasts[0], margin, kept) + contrasts, kept, free):
                break
        states = {one: rows.states[one] for one in self._items(pattern)}
        states[item] = np.where(free, np.where(kept, KEPT, pattern), states[item]).astype(np.int32)
        own = (Victims.of_item(one, rows.holders[one][states[one] == pattern]) for one in states)
        weight = float(rows.inputs.members.weight(Victims.of(list(own))))
        return _Trial(split, states, _miss(contrasts, kept), weight)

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
