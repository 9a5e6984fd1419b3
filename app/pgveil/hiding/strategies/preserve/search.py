"""`preserve`: lose as few keepable itemsets as possible, then delete as little as possible.

If `min_support` is a share, the losses include those to be expected in later runs: see `drift.py`.
"""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import numpy as np

from pgveil.hiding.keepable import LossCounter
from pgveil.hiding.problem import Problem
from pgveil.hiding.strategies.fewest.optimum import fewest
from pgveil.hiding.strategies.iga_swa import by_ranking
from pgveil.hiding.strategies.preserve.at_risk import AtRisk, itemsets_at_risk
from pgveil.hiding.strategies.preserve.chain import Chain
from pgveil.hiding.strategies.preserve.schedule import ROUNDS
from pgveil.hiding.strategies.scs import scs
from pgveil.hiding.strategies.victim_graph import VictimGraph, victim_graph
from pgveil.hiding.victims import Victims

# Each chain's effort is counted in `State.counts[WORK]` and not in time, so that results repeat.
WORK_PER_WORD = 70_000
MAX_WORK_PER_VICTIM = 10_000_000
USUAL_WORK = 5_000_000_000
WORK_PER_VICTIM = 100_000  # applies where it comes to more than USUAL_WORK
MAX_WORK = 8_000_000_000


def preserve(problem: Problem) -> Victims:
    counter = problem.loss_counter
    if counter is None:
        raise ValueError("preserve needs PlannerInputs.mining")
    graph = victim_graph(problem)
    at_risk = itemsets_at_risk(problem, graph, counter)
    if at_risk is None:
        return fewest(problem)
    by_scs = scs(problem)
    by_rarity = by_ranking(problem, np.argsort(problem.item_supports, kind="stable").tolist())
    found = _search(problem, graph, at_risk, [by_scs, by_rarity], counter.mining.drift)
    # The search may have seen only a sample of the itemsets, or given up some for the sake of
    # later runs. So count exactly what this run loses.
    return min(found, by_scs, key=partial(_cost, problem, counter))


def _search(
    problem: Problem, graph: VictimGraph, at_risk: AtRisk, starts: list[Victims], drift: int
) -> Victims:
    chains = [Chain(graph, at_risk, problem.members, seed, drift) for seed in range(2)]
    best = min(chains[0].adopt(graph.rows(start)) for start in starts)
    work = _work(len(at_risk.bits), len(best.rows), len(problem.earlier))
    with ThreadPoolExecutor(len(chains)) as pool:
        for schedules in ROUNDS:
            futures = [
                pool.submit(chain.improve, best, schedule, work)
                for chain, schedule in zip(chains, schedules, strict=True)
            ]
            best = min(best, *(future.result() for future in futures))
    return graph.victims(best.rows)


def _work(words: int, victims: int, earlier: int) -> int:
    """The work for each chain. A step that adds a few victims to many gets only its share."""
    useful = min(WORK_PER_WORD * words, MAX_WORK_PER_VICTIM * victims)
    allowed = min(max(USUAL_WORK, WORK_PER_VICTIM * victims), MAX_WORK)
    return min(useful, allowed) * victims // (victims + earlier)


def _cost(problem: Problem, counter: LossCounter, victims: Victims) -> tuple[int, Fraction]:
    every = Victims.of([problem.earlier, victims])
    return len(counter.lost(every.transactions, every.items)), problem.members.weight(victims)
