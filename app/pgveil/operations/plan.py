"""`pgveil plan`: what a run would delete."""

import time
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from pgveil.catalogue import jobs
from pgveil.database.session import open_session
from pgveil.dataset.lock import locked
from pgveil.guarantees.holds import Review
from pgveil.guarantees.ledger_fits import previous_release
from pgveil.guarantees.readers import check_publications
from pgveil.hiding.planner.result import Decision
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.operations.finding import JobPath, find_job, refuse_overwriting
from pgveil.operations.planning import Planning
from pgveil.patterns.named_policy import read_policy
from pgveil.progress import Clock, Listener
from pgveil.release.partners import count_slices
from pgveil.sources.load import loading
from pgveil.summary import LostItemset, Summary, Trial
lazy from pgveil.auditing.losses import lost_itemsets
lazy from pgveil.mining.miner import frequent_itemsets
lazy from pgveil.mining.naming import top_itemsets
lazy from pgveil.operations.plan_page import write_plan_page

LISTED = 1_000  # lost itemsets that a plan names


def plan(
    job: JobPath,
    *,
    database: str | None = None,
    below: int | str | None = None,
    strategy: str | None = None,
    compare: bool = False,
    start_over: bool = False,
    html: str | PathLike[str] | None = None,
    progress: Listener | None = None,
) -> Summary:
    """What `run` would do. It refreshes the loaded source, never the ledger or the release."""
    clock = Clock(progress)
    threshold = None if below is None else str(below)
    spec, location = find_job(job, database, below=threshold, strategy=strategy)
    named = read_policy(spec)
    if html is not None:
        refuse_overwriting(Path(html), job, spec)
    with open_session(location) as session, locked(jobs.register(session, spec.name)) as dataset:
        with loading(dataset, spec, clock, start_over=start_over) as loaded:
            previous = None if start_over else previous_release(loaded, may_retype=False)
            review = Review.of(named, Path(job).resolve(), loaded, start_over)
        summary = replace(review.blank_summary(), holds=review.holds_of_job(claim=False))
        with dataset.transaction(start_over=start_over, keep=False):
            planning = Planning(review, previous, clock)
            _try_strategies(planning, summary, compare, clock)
            count_slices(summary, planning.items, planning.views)
            if html is not None:
                with clock.phase("audit"):
                    write_plan_page(
                        Path(html), review, planning.items, planning.views, summary, below, strategy
                    )
        summary.warnings += review.warnings + check_publications(dataset)
    if previous and (compare or strategy or below):
        summary.warnings.append(
            "Earlier victims stay and published rows are kept where they can be. "
            "Add --start-over to see the alternatives on a clean slate."
        )
    return replace(summary, seconds=clock.seconds, phases=clock.phases)


def _try_strategies(planning: Planning, summary: Summary, compare: bool, clock: Clock) -> None:
    decisions: dict[str, Decision] = {}
    seconds, can_mine = {}, planning.items.named.job.mining.min_support is not None
    for name in dict.fromkeys([summary.strategy, *(STRATEGIES if compare else ())]):
        if can_mine or not STRATEGIES[name].needs_itemsets:
            started = time.perf_counter()
            decisions[name] = planning.decide(name, may_widen=not decisions)
            seconds[name] = round(time.perf_counter() - started, 3)
    lost = {}
    if can_mine:  # now, since afterwards the chosen victims would count as earlier ones
        with clock.phase("count losses"):
            lost = _count_lost(planning, decisions, summary)
    planning.adopt(decisions[summary.strategy], summary)
    summary.lost_itemsets = lost.get(summary.strategy)
    if compare:
        earlier = summary.deletions - decisions[summary.strategy].deletions
        summary.comparison = [
            Trial(name, earlier + decisions[name].deletions, lost.get(name), seconds[name])
            for name in STRATEGIES
            if name in decisions
        ]
        if not can_mine:
            summary.warnings.append("Set mining.min_support to try `preserve` and count losses.")


def _count_lost(
    planning: Planning, decisions: dict[str, Decision], summary: Summary
) -> dict[str, int]:
    (baskets, places), mining, counts = planning.sample.in_whole(), planning.mining, {}
    threshold = planning.items.named.job.mining.min_support
    assert mining
    assert threshold
    source, least = baskets.source, threshold.among(len(baskets.source))
    if mining.baskets is source and any(STRATEGIES[name].needs_itemsets for name in decisions):
        frequent = mining.nearly_frequent.select(mining.nearly_frequent.supports >= least)
    else:
        frequent = frequent_itemsets(source, least)
    policy = planning.items.named.policy
    patterns = [pattern.items for pattern in policy.patterns]
    for name, decision in decisions.items():
        lost = lost_itemsets(
            frequent, source, baskets.less(decision, places), baskets.groups, patterns, least
        )
        counts[name] = len(lost)
        if name == summary.strategy:
            numbers, names = top_itemsets(lost, np.arange(len(lost)), baskets.names, LISTED)
            summary.lost = list(
                map(LostItemset, map(list, names), lost.supports[numbers].tolist(), strict=True)
            )
    return counts
