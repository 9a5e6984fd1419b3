"""The steps that `plan` and `run` share, so that a run does what its plan showed."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from pgveil.catalogue import policies
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.dataset import ledger, lookups, slices, waiting
from pgveil.dataset.cuts import Cuts
from pgveil.dataset.items import match_items
from pgveil.dataset.planner_inputs import LookupArrays
from pgveil.dataset.sample import Sample
from pgveil.dataset.working_set import WorkingSet
from pgveil.guarantees.common_items import refuse_common_items
from pgveil.guarantees.holds import Review
from pgveil.guarantees.recount import Recount
from pgveil.guarantees.renamed_items import refuse_renamed_items
from pgveil.guarantees.renumbered_keys import refuse_renumbered_keys
from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.keepable import MiningInputs
from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.result import Decision
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.patterns.change import NO_CHANGE
from pgveil.patterns.group_checks import check_overlaps
from pgveil.policy import Chance
from pgveil.progress import Clock
from pgveil.release import effects, sums
from pgveil.release.partners import is_as_published
from pgveil.release.view import View
from pgveil.sources.joined_patterns import refuse_joined_patterns
from pgveil.summary import Summary
lazy from pgveil.hiding.chance.settle import settle


class Planning:
    """`previous` is the release that the next follows on from: None where it starts a ledger."""

    def __init__(self, review: Review, previous: ReleaseRecord | None, clock: Clock) -> None:
        self._review, self._clock = review, clock
        dataset, source = review.loaded.dataset, review.loaded.source
        self.change = NO_CHANGE if previous else None
        self._has_ledger = has_ledger = previous is not None
        self._leaving = 0  # published rows that the source no longer has
        with clock.phase("look up"):
            self.items = items = match_items(dataset, review.named, review.products)
            refuse_joined_patterns(items)
            on_sale = {name: n for name, n in items.restrictive.items() if items.supports[name]}
            self._warnings = check_overlaps(items.membership, on_sale)
            self.views = [self._with_members(view) for view in review.views()]
            then = previous and (previous.policy_hash, previous.shape, previous.products_digest)
            if previous and then != (review.policy_hash, source.shape, review.products.digest):
                self.change = items.policy_change(source.transactions)
            policies.save(dataset.job, items.resolved)
            if previous:
                self._follow(previous)
            self._waiting = waiting.find(items, has_ledger=has_ledger)
            policy, quantities = items.named.policy, sums.quantities(dataset)
            is_chance = any(Chance() in pattern.targets for pattern in policy.patterns)
            self._cuts = Cuts.of(dataset, review.slices.values()) if is_chance else None
            self._basis = [[one.name for one in quantities], self._cuts and self._cuts.as_json()]
            self.recount = Recount(dataset, policy, self._cuts)
            totals_of = previous if previous and self._has_totals(previous) else None
            self.working = WorkingSet(
                items, self.recount, quantities, totals_of, has_ledger=has_ledger
            )
            self.recounted_at = totals_of.recounted_at if totals_of else datetime.now(UTC)
            self._look_up()

    def decide(self, strategy: str, *, may_widen: bool = True) -> Decision:
        """Widening the working set numbers its transactions anew, which voids earlier decisions."""
        while True:
            chance = self._chance
            mining = self.mining if STRATEGIES[strategy].needs_itemsets else None
            inputs = replace(self._inputs, mining=mining)
            with self._clock.phase("choose"):
                decision = decide(inputs, strategy)
            with self._clock.phase("look up"):
                if not (may_widen and self.working.widen(decision)):
                    break
                self._look_up()
        if chance:
            with self._clock.phase("blend"):
                return settle(inputs, chance, decision)
        return decision

    def adopt(self, decision: Decision, summary: Summary) -> list[str]:
        """Add the victims to the earlier ones and describe them. Return the codes of any holds."""
        with self._clock.phase("choose"):
            sample = self.sample.subset if decision.elsewhere else self.working.subset
            self._arrays.add_victims(decision, sample)
            shown = {column for view in self.views for column in view.dataset.shape.columns}
            effects.describe(summary, self.items, self.working, decision, shown)
            summary.warnings += [*self._warnings, *effects.products_that_left(self.change)]
            summary.wait_for(self._waiting)
            return self._review.judge(summary, self.change, self._leaving)

    def keep_totals(self, decision: Decision) -> dict[str, object]:
        """Write the lookups for the next run. Return what the catalogue must keep beside them."""
        self._arrays.keep(decision)
        return {"useful_deletions": self.working.useful_deletions(decision), "basis": self._basis}

    @cached_property
    def mining(self) -> MiningInputs | None:
        threshold = self._review.job.mining.min_support
        if threshold is None:
            return None
        with self._clock.phase("read baskets"):
            return self.sample.baskets.mining_inputs(
                threshold, self._review.loaded.source.transactions
            )

    @cached_property
    def _chance(self) -> ChanceInputs | None:
        if self._cuts is None:
            return None
        with self._clock.phase("read baskets"):
            inputs = self.sample.chance_inputs(self._cuts, self.views, has_ledger=self._has_ledger)
        refuse_common_items(self.items.named, inputs)
        return inputs

    def _has_totals(self, previous: ReleaseRecord) -> bool:
        review = self._review
        then = previous.policy_hash, previous.shape, previous.effect.get("basis")
        is_same = then == (review.policy_hash, review.loaded.source.shape, self._basis)
        is_due = previous.stale or review.is_full
        return is_same and not is_due and lookups.has_totals(self.items)

    def _look_up(self) -> None:
        items, subset = self.items, self.working.subset
        items.dataset.execute("victims.create")
        if self._has_ledger:
            ledger.recall(items, subset)
        if self._waiting:
            items.dataset.execute("waiting.withhold", rows=subset.of("waiting"))
        lookups.build(items, subset)
        self._arrays = LookupArrays(items, subset, has_ledger=self._has_ledger)
        self._inputs = self._arrays.planner_inputs(self.working.outside)
        self.sample = Sample(items, self.working, self._review.loaded.source.transactions)
        for cached in ("mining", "_chance"):
            vars(self).pop(cached, None)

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
        self._leaving = ledger.follow_source(dataset, previous)
