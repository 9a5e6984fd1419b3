"""Step 4 of the paper: delete the item with the greatest cover, with ties in round robin."""

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.problem import Problem
from pgveil.hiding.strategies.cover import Sanitizer, Scores
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Numbers


def scs(problem: Problem, *, key: Numbers | None = None) -> Victims:
    """Sensitivity Cost Sanitization (Cynthia Selvi and Mohamed Shanavas)."""
    sanitizer = Sanitizer(problem)
    for pattern in range(len(problem.quotas)):  # by falling support
        round_robin = RoundRobin()
        for block in sanitizer.blocks(pattern, key=key):  # by falling degree, then size
            victims = round_robin.greatest(block.sensitivity * block.cover())
            sanitizer.delete(block, victims)  # lowers the support of every pattern it breaks
    return sanitizer.victims()


class RoundRobin:
    """One pattern's pointer into its items."""

    def __init__(self) -> None:
        self._pointer = 0

    def greatest(self, scores: Scores) -> NDArray[np.uint8]:
        """For each transaction, the item with the greatest score.

        A tie goes to the first item at or after the pointer, wrapping round. The pointer moves past
        every item taken, tie or not.
        """
        width = scores.shape[1]
        tied = scores == scores.max(axis=1, keepdims=True)
        first = np.empty(tied.shape, np.uint8)  # the winner, for each transaction and pointer value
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
