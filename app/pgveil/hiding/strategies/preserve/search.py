"""`preserve`: lose as few keepable itemsets as possible, then delete as little as possible."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import numpy as np

from pgveil.hiding.keepable import Keepable
from pgveil.hiding.problem import Problem, Victims
from pgveil.hiding.strategies.fewest.optimum import fewest
from pgveil.hiding.strategies.iga_swa import by_ranking
from pgveil.hiding.strategies.preserve.at_risk import Stakes, stakes_of
from pgveil.hiding.strategies.preserve.chain import Search
from pgveil.hiding.strategies.preserve.schedule import ROUNDS
from pgveil.hiding.strategies.scs import scs
from pgveil.hiding.strategies.victim_graph import Incidence, incidence_of

# For each chain, in the unit of `Plan.counts`: never the clock, so that results repeat.
WORK_PER_WORD = 70_000
MOST_WORK_PER_VICTIM = 10_000_000
USUAL_WORK = 5_000_000_000
WORK_PER_VICTIM = 100_000  # where that comes to more than the usual
MOST_WORK = 8_000_000_000


def preserve(problem: Problem) -> Victims:
    keepable = problem.keepable
    if keepable is None:
        raise ValueError("preserve needs the situation's worth")
    graph = incidence_of(problem)
    stakes = stakes_of(problem, graph, keepable)
    if stakes is None:
        return fewest(problem)
    papers = scs(problem)
    rarest = by_ranking(problem, np.argsort(problem.item_supports, kind="stable").tolist())
    found = _search(problem, graph, stakes, [papers, rarest])
    # The search may have seen only a sample of the itemsets.
    return min(found, papers, key=partial(_harm, problem, keepable))


def _search(problem: Problem, graph: Incidence, stakes: Stakes, starts: list[Victims]) -> Victims:
    chains = [Search(graph, stakes, problem.weights(), seed) for seed in range(2)]
    best = min(chains[0].adopt(graph.rows(start)) for start in starts)
    work = _work(len(stakes.bits), len(best.rows), len(problem.earlier))
    with ThreadPoolExecutor(len(chains)) as pool:
        for recipes in ROUNDS:
            futures = [
                pool.submit(chain.improve, best, recipe, work)
                for chain, recipe in zip(chains, recipes, strict=True)
            ]
            best = min(best, *(future.result() for future in futures))
    return graph.victims(best.rows)


def _work(words: int, victims: int, earlier: int) -> int:
    """A step that only tops up this run's earlier victims gets its share, and no more."""
    useful = min(WORK_PER_WORD * words, MOST_WORK_PER_VICTIM * victims)
    allowed = min(max(USUAL_WORK, WORK_PER_VICTIM * victims), MOST_WORK)
    return min(useful, allowed) * victims // (victims + earlier)


def _harm(problem: Problem, keepable: Keepable, victims: Victims) -> tuple[int, Fraction]:
    every = Victims.of([problem.earlier, victims])
    return keepable.lost(every.transactions, every.items), victims.weight(problem.sensitivities)
