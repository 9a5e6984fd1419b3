"""The paper's algorithm, and the two that it compares itself with."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.problem import Problem, Victims
from pgveil.hiding.sanitizer import Sanitizer, Scores
from pgveil.hiding.situation import Numbers


def scs(problem: Problem, *, key: Numbers | None = None) -> Victims:
    """Sensitivity Cost Sanitization (Cynthia Selvi and Mohamed Shanavas)."""
    sanitizer = Sanitizer(problem)
    for pattern in range(len(problem.demands)):  # by falling support
        round_robin = RoundRobin()
        for batch in sanitizer.batches(pattern, key=key):  # by falling degree, then size
            victims = round_robin.greatest(batch.sensitivity * batch.cover())
            sanitizer.delete(batch, victims)  # lowers the support of every pattern it breaks
    return sanitizer.victims()


def swa(problem: Problem) -> Victims:
    """The Sliding Window Algorithm (Oliveira and Zaiane), with all the data as its window.

    It also deletes the item that the transaction's patterns share most, but takes the shortest
    transactions first. Its random choice between equals is the round robin here.
    """
    return scs(problem, key=problem.sizes)


def iga(problem: Problem) -> Victims:
    """The Item Grouping Algorithm (Oliveira and Zaiane).

    Patterns that share an item form a group, and all lose that item. A pattern belongs to the
    largest of its groups; between equals, to that of the rarest item.
    """
    groups = Counter(item for demand in problem.demands for item in demand.items)
    merit = [value * groups[item] for item, value in enumerate(problem.sensitivities)]
    ranking = sorted(groups, key=lambda item: (-merit[item], problem.item_supports[item], item))
    return by_ranking(problem, ranking)


def by_ranking(problem: Problem, ranking: list[int]) -> Victims:
    """Always delete the item that comes first in the ranking."""
    merit = np.ones(len(problem.deletable), np.int64)
    merit[ranking] += np.arange(len(ranking), 0, -1)
    sanitizer = Sanitizer(problem)
    for pattern in range(len(problem.demands)):
        for batch in sanitizer.batches(pattern):
            sanitizer.delete(batch, ((batch.sensitivity > 0) * merit[batch.choices]).argmax(axis=1))
    return sanitizer.victims()


class RoundRobin:
    """One pattern's pointer into its items."""

    def __init__(self) -> None:
        self._pointer = 0

    def greatest(self, scores: Scores) -> NDArray[np.uint8]:
        """Each row's greatest score; of equals, the first at or after the pointer, wrapping round.

        The pointer moves past every item taken, tie or not.
        """
        width = scores.shape[1]
        tied = scores == scores.max(axis=1, keepdims=True)
        first = np.empty(tied.shape, np.uint8)  # for each row and each place of the pointer
        following = tied.argmax(axis=1)
        for place in reversed(range(width)):
            following = first[:, place] = np.where(tied[:, place], place, following)
        table, taken, pointer = first.tobytes(), bytearray(), self._pointer
        for row in range(0, len(table), width):
            item = table[row + pointer]
            taken.append(item)
            pointer = (item + 1) % width
        self._pointer = pointer
        return np.frombuffer(taken, np.uint8)
