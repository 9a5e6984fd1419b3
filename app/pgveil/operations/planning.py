"""The steps that `plan` and `run` share, so that a run does what its plan showed."""

from dataclasses import replace
from functools import cached_property

from pgveil.catalogue import policies
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.dataset import ledger, lookups, slices, waiting
from pgveil.dataset.baskets import SourceBaskets, read_with_victims
from pgveil.dataset.cuts import new_transactions, read_dimensions
from pgveil.dataset.items import match_items
from pgveil.dataset.planner_inputs import LookupArrays
from pgveil.guarantees.everywhere import refuse_items_everywhere
from pgveil.guarantees.holds import Review
from pgveil.guarantees.renamed_items import refuse_renamed_items
from pgveil.guarantees.renumbered_keys import refuse_renumbered_keys
from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.chance.settle import settle
from pgveil.hiding.keepable import MiningInputs
from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.result import Decision
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.patterns.change import NO_CHANGE
from pgveil.patterns.group_checks import check_overlaps
from pgveil.policy import Chance
from pgveil.progress import Clock
from pgveil.release import effects
from pgveil.release.partners import is_as_published
from pgveil.release.view import View
from pgveil.summary import Summary


class Planning:
    """`previous` is the release that the next follows on from: None where it starts a ledger."""

    def __init__(self, review: Review, previous: ReleaseRecord | None, clock: Clock) -> None:
        self._review, self._clock = review, clock
        dataset, source = review.loaded.dataset, review.loaded.source
        self.change = NO_CHANGE if previous else None
        self._has_ledger = previous is not None
        self._leaving = 0  # published rows that the source no longer has
        with clock.phase("look up"):
            self.items = items = match_items(dataset, review.named, review.products)
            then = previous and (previous.policy_hash, previous.shape, previous.products_digest)
            same_policy = then == (review.policy_hash, source.shape, review.products.digest)
            on_sale = {name: n for name, n in items.restrictive.items() if items.supports[name]}
            self._warnings = check_overlaps(items.membership, on_sale)
            self.views = [self._with_members(view) for view in review.views()]
            if previous and not same_policy:
                self.change = items.policy_change(source.transactions)
            policies.save(dataset.job, items.resolved)
            lookups.install(items)
            dataset.execute("victims.create")
            if previous:
                self._follow(previous)
            self._waiting = waiting.withhold(items, has_ledger=self._has_ledger)
            lookups.build(items, same_policy=same_policy and not (previous and previous.stale))
            self._arrays = LookupArrays(items, has_ledger=self._has_ledger)
            self._inputs = self._arrays.planner_inputs(source.transactions)

    @cached_property
    def baskets(self) -> SourceBaskets:
        with self._clock.phase("read baskets"):
            return read_with_victims(self.items)

    @cached_property
    def mining(self) -> MiningInputs | None:
        threshold = self._review.job.mining.min_support
        return self.baskets.mining_inputs(threshold) if threshold else None

    def decide(self, strategy: str) -> Decision:
        chance = self._chance
        mining = self.mining if STRATEGIES[strategy].needs_itemsets else None
        inputs = replace(self._inputs, mining=mining)
        with self._clock.phase("choose"):
            decision = decide(inputs, strategy)
        if chance:
            with self._clock.phase("blend"):
                return settle(inputs, chance, decision)
        return decision

    @cached_property
    def _chance(self) -> ChanceInputs | None:
        if not any(Chance() in pattern.targets for pattern in self._inputs.policy.patterns):
            return None
        baskets, dataset = self.baskets, self.items.dataset
        with self._clock.phase("read baskets"):
            is_new = new_transactions(dataset, len(baskets.source), has_ledger=self._has_ledger)
            dimensions = read_dimensions(dataset, len(is_new), self._review.slices.values())
            inputs = baskets.chance_inputs(is_new, dimensions)
        refuse_items_everywhere(self.items.named, inputs)
        return inputs

    def adopt(self, decision: Decision, summary: Summary) -> list[str]:
        """Add the victims to the earlier ones and describe them. Return the codes of any holds."""
        with self._clock.phase("choose"):
            self._arrays.add_victims(decision)
            shown = {column for view in self.views for column in view.dataset.shape.columns}
            effects.describe(summary, self.items, self._inputs, decision, shown)
            summary.warnings += [*self._warnings, *effects.products_that_left(self.change)]
            summary.wait_for(self._waiting)
            return self._review.judge(summary, self.change, self._leaving)

    def _with_members(self, view: View) -> View:
        if view.slice is None:
            return view
        if not is_as_published(view):
            self._warnings += slices.check_values(self.items.dataset, view.slice)
        return replace(view, slice=self.items.with_members(view.slice))

    def _follow(self, previous: ReleaseRecord) -> None:
        dataset = self.items.dataset
        if previous.stale:
            dataset.execute("load.make_all_pending")
        waiting.reconsider(self.items)
        refuse_renamed_items(self.items)
        if not self._review.job.source.stable_keys:
            refuse_renumbered_keys(dataset, previous.source_transactions)
        self._leaving = ledger.recall(self.items, previous)
