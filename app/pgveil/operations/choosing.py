"""The steps that `plan` and `run` share, so that a run does what its plan showed."""

from dataclasses import replace
from functools import cached_property

from pgveil.hiding.planner import decide
from pgveil.hiding.situation import Decision
from pgveil.job.model import Job
from pgveil.job.patterns import Brief
from pgveil.job.spellings import aliases
from pgveil.progress import Clock
from pgveil.release import effects
from pgveil.release.respelling import check_spellings_stayed
from pgveil.store.baskets import Ranked, read_ranked
from pgveil.store.lookup import Lookup
from pgveil.store.policies import checked_supports, install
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
        clock: Clock,
    ) -> None:
        self._workspace, self._brief, self._clock = workspace, brief, clock
        threshold = job.mining.min_support
        self.min_support = threshold.among(loaded.transactions) if threshold else None
        with clock.phase("look up"):
            supports = checked_supports(workspace, brief)
            if past:
                keys = not job.source.stable_keys
                check_spellings_stayed(workspace, brief, supports, past, keys)
            self.installed = install(workspace, job, brief, supports)
            self._lookup = Lookup(workspace, self.installed, past)
            self._situation = self._lookup.situation(loaded)

    @cached_property
    def ranked(self) -> Ranked:
        brief = self._brief
        spelt = aliases(brief, {one.name: one.item for one in self.installed.spellings})
        with self._clock.phase("read baskets"):
            return read_ranked(self._workspace, spelt, brief.policy.items)

    def decide(self, strategy: str) -> Decision:
        situation = self._situation
        if strategy == "preserve" and self.min_support:
            situation = replace(situation, worth=self.ranked.worth(self.min_support))
        with self._clock.phase("choose"):
            return decide(situation, strategy)

    def adopt(self, decision: Decision, summary: Summary) -> None:
        """Add the decision's victims to the earlier ones, and describe them all."""
        with self._clock.phase("choose"):
            self._lookup.add_victims(decision)
            effects.describe(summary, self._workspace, self._brief, self._situation, decision)
