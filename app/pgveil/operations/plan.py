"""`pgveil plan`: what a run would delete."""

import time
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from pgveil.hiding.planner.result import Decision
from pgveil.job.model import Strategy
from pgveil.job.patterns import Brief, read_brief
from pgveil.operations.choosing import Chooser
from pgveil.operations.run import blank_summary
from pgveil.operations.session import JobPath, find_job, locked, open_session
from pgveil.progress import Clock, Listener
from pgveil.release import access, origins
from pgveil.release.continuity import comparable, continued
from pgveil.release.holds import Review
from pgveil.store import records
from pgveil.store.load import loading
from pgveil.store.policies import policy_hash
from pgveil.summary import LostItemset, Summary, Trial

LISTED = 1_000  # lost itemsets that a plan names


def plan(
    job: JobPath,
    *,
    database: str | None = None,
    below: int | str | None = None,
    strategy: str | None = None,
    compare: bool = False,
    start_over: bool = False,
    progress: Listener | None = None,
) -> Summary:
    """What `run` would do. It refreshes the loaded source, never the ledger or the release."""
    clock = Clock(progress)
    threshold = None if below is None else str(below)
    spec, location = find_job(job, database, below=threshold, strategy=strategy)
    brief = read_brief(spec)
    with open_session(location) as session, locked(session.enrol(spec.name)) as workspace:
        with loading(workspace, spec, clock, start_over=start_over) as loaded:
            last = records.published(workspace)
            past = None if start_over else comparable(continued(workspace, loaded), loaded)
            sources = origins.find(workspace, spec, loaded, last, claim=False)
        review = Review(workspace, spec, Path(job).resolve(), loaded, last, sources)
        summary = blank_summary(workspace, session.database, brief, loaded)
        summary.holds = review.of_job()
        policy = policy_hash(workspace, spec, brief)
        with workspace.connection.transaction(force_rollback=True):
            if past and past.time_zone:
                workspace.execute("session.set_time_zone", {"zone": past.time_zone})
            same_policy = bool(past and past.policy_hash == policy)
            chooser = Chooser(workspace, spec, brief, loaded, past, same_policy, clock)
            trials = _Trials(chooser, chooser.brief, clock)
            decisions = trials.decide(compare)
            chooser.adopt(decisions[brief.hide.strategy], summary)
            chooser.review(review, summary, policy, start_over)
            trials.report(decisions, summary, compare)
        summary.warnings += access.check_publications(workspace)
    if past and (compare or strategy or below):
        summary.warnings.append(
            "Earlier victims stay and published rows are kept where they can be. "
            "Add --start-over to see the alternatives on a clean slate."
        )
    return replace(summary, seconds=clock.seconds, phases=clock.phases)


class _Trials:
    """Strategies tried on one situation, and the frequent itemsets that each would lose."""

    def __init__(self, chooser: Chooser, brief: Brief, clock: Clock) -> None:
        self._chooser, self._brief, self._clock = chooser, brief, clock
        self._seconds: dict[str, float] = {}
        # Read now: afterwards the chosen victims would count as earlier ones.
        self._ranked = chooser.ranked if chooser.min_support else None

    def decide(self, compare: bool) -> dict[str, Decision]:
        decisions = {}
        for strategy in get_args(Strategy) if compare else [self._brief.hide.strategy]:
            if strategy != "preserve" or self._ranked:
                started = time.perf_counter()
                decisions[strategy] = self._chooser.decide(strategy)
                self._seconds[strategy] = round(time.perf_counter() - started, 3)
        return decisions

    def report(self, decisions: dict[str, Decision], summary: Summary, compare: bool) -> None:
        lost = self._count_lost(decisions, summary)
        summary.lost_itemsets = lost.get(summary.strategy)
        if compare:
            others = summary.deletions - len(decisions[summary.strategy].items)
            summary.comparison = [
                Trial(name, others + len(decision.items), lost.get(name), self._seconds[name])
                for name, decision in decisions.items()
            ]
            if not self._ranked:
                summary.warnings.append(
                    "Set mining.min_support to try `preserve` and count losses."
                )

    def _count_lost(self, decisions: dict[str, Decision], summary: Summary) -> dict[str, int]:
        ranked, least = self._ranked, self._chooser.min_support
        if not ranked or not least:
            return {}
        from pgveil.auditing.losses import lost_itemsets
        from pgveil.mining.miner import frequent_itemsets
        from pgveil.mining.naming import top_itemsets

        patterns = [ranked.items[list(one.items)].tolist() for one in self._brief.policy.patterns]
        counts = {}
        with self._clock.phase("count losses"):
            before = frequent_itemsets(ranked.source, least)
            for name, decision in decisions.items():
                victims = ranked.transactions[decision.transactions], ranked.items[decision.items]
                release = ranked.standing.without(*victims)
                lost = lost_itemsets(before, ranked.source, release, patterns, least)
                counts[name] = len(lost)
                if name == summary.strategy:
                    numbers, names = top_itemsets(lost, np.arange(len(lost)), ranked.names, LISTED)
                    supports = lost.supports[numbers].tolist()
                    summary.lost = list(map(LostItemset, map(list, names), supports))
        return counts
