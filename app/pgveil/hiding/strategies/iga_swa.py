"""Oliveira and Zaiane's two algorithms, which the paper compares itself with."""

from collections import Counter

import numpy as np

from pgveil.hiding.problem import Problem
from pgveil.hiding.strategies.cover import Sanitizer
from pgveil.hiding.strategies.scs import scs
from pgveil.hiding.victims import Victims


def swa(problem: Problem) -> Victims:
    """The Sliding Window Algorithm (Oliveira and Zaiane), with all the data as its window.

    It also deletes the item that the transaction's patterns share most, but takes the shortest
    transactions first. Its random choice between equals is the round robin here.
    """
    return scs(problem, key=problem.sizes)


def iga(problem: Problem) -> Victims:
    """The Item Grouping Algorithm (Oliveira and Zaiane).

    Patterns that share an item form a cluster, and all lose that item. A pattern belongs to the
    largest of its clusters, and in a tie to that of the rarest item.
    """
    sizes = Counter(item for quota in problem.quotas for item in quota.items)
    score = [value * sizes[item] for item, value in enumerate(problem.sensitivities)]
    ranking = sorted(sizes, key=lambda item: (-score[item], problem.item_supports[item], item))
    return by_ranking(problem, ranking)


def by_ranking(problem: Problem, ranking: list[int]) -> Victims:
    """Always delete the item that comes first in the ranking."""
    score = np.ones(len(problem.deletable), np.int64)
    score[ranking] += np.arange(len(ranking), 0, -1)
    sanitizer = Sanitizer(problem)
    for pattern in range(len(problem.quotas)):
        for block in sanitizer.blocks(pattern):
            sanitizer.delete(block, ((block.sensitivity > 0) * score[block.choices]).argmax(axis=1))
    return sanitizer.victims()
