"""The itemsets worth keeping."""

from dataclasses import dataclass

from pgveil.hiding.situation import Worth
from pgveil.policy import Itemset


@dataclass(frozen=True)
class Keepable:
    worth: Worth
    patterns: list[Itemset]
