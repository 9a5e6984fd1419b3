"""The steps that `plan` and `run` share, so that a run does what its plan showed."""

from dataclasses import replace
from functools import cached_property

from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.result import Decision
from pgveil.job.model import Job
from pgveil.job.patterns import Brief
from pgveil.job.spellings import aliases
from pgveil.progress import Clock
from pgveil.release import effects, ledger
from pgveil.release.holds import Review
from pgveil.release.policy_change import NO_CHANGE, PolicyChange
from pgveil.release.respelling import check_spellings_stayed
from pgveil.store.baskets import Ranked, read_ranked
from pgveil.store.lookup import Lookup
from pgveil.store.policies import checked_supports, install, policy_change, with_equal_spellings
from pgveil.store.records import Loaded, Published
from pgveil.store.workspace import Workspace
from pgveil.summary import Summary


class Chooser:
    def __init__(
        self,
        workspace: Workspace,
        job: Job,
        brief: Brief,
        loaded: Loaded,
        past: Published | None,
        same_policy: bool,
        clock: Clock,
    ) -> None:
        self._workspace, self._clock = workspace, clock
        threshold = job.mining.min_support
        self.min_support = threshold.among(loaded.transactions) if threshold else None
        self.change: PolicyChange | None = NO_CHANGE if past else None
        self.leaving = 0  # published rows that the source no longer has
        with clock.phase("look up"):
            self.brief = brief = with_equal_spellings(workspace, brief)
            supports = checked_supports(workspace, brief)
            if past and not (same_policy and past.shape == loaded.shape):
                self.change = policy_change(workspace, brief, supports, loaded.transactions)
            self.installed = install(workspace, brief, supports)
            if past:
                ledger.find_returned(workspace, past)
                keys = not job.source.stable_keys
                check_spellings_stayed(workspace, brief, supports, past, keys)
                self.leaving = ledger.follow_source(workspace, past)
            self._lookup = Lookup(workspace, self.installed, past, same_policy)
            self._situation = self._lookup.situation(loaded)

    @cached_property
    def ranked(self) -> Ranked:
        brief = self.brief
        spelt = aliases(brief, {one.name: one.item for one in self.installed.spellings})
        with self._clock.phase("read baskets"):
            return read_ranked(self._workspace, spelt, brief.policy.items)

    def decide(self, strategy: str) -> Decision:
        situation = self._situation
        if strategy == "preserve" and self.min_support:
            situation = replace(situation, mining=self.ranked.worth(self.min_support))
        with self._clock.phase("choose"):
            return decide(situation, strategy)

    def adopt(self, decision: Decision, summary: Summary) -> None:
        """Add the decision's victims to the earlier ones, and describe them all."""
        with self._clock.phase("choose"):
            self._lookup.add_victims(decision)
            effects.describe(summary, self._workspace, self.brief, self._situation, decision)

    def review(self, review: Review, summary: Summary, policy_hash: str, start_over: bool) -> None:
        """Add the holds that the adopted decision gives rise to, and the code for them all."""
        summary.holds += review.of_plan(summary, self.change, self.leaving)
        summary.approval = review.approval(summary.holds, policy_hash, start_over)
        if self.leaving and review.origins.filtered:
            summary.warnings.append(
                f"{self.leaving:,} published rows have left, and row-level security applies to the "
                f"job's role on {', '.join(review.origins.filtered)}. It may be hiding them."
            )
