"""Every strategy by name, and what callers need to know about it.

The job model and `--help` import this module, so a strategy's code is loaded only when it is used.
"""

from collections.abc import Callable
from dataclasses import dataclass

lazy from pgveil.hiding.problem import Problem
lazy from pgveil.hiding.strategies.fewest.optimum import fewest
lazy from pgveil.hiding.strategies.iga_swa import iga, swa
lazy from pgveil.hiding.strategies.preserve.search import preserve
lazy from pgveil.hiding.strategies.scs import scs
lazy from pgveil.hiding.victims import Victims

type Solver = Callable[[Problem], Victims]


@dataclass(frozen=True)
class Strategy:
    solve: Solver
    needs_itemsets: bool = False  # it needs the frequent itemsets, and so `mining.min_support`
    no_worse_than_scs: bool = False
    gives_lower_bound: bool = False


# Naming a strategy outside a lambda would import it.
SCS = Strategy(lambda problem: scs(problem))
FEWEST = Strategy(lambda problem: fewest(problem), no_worse_than_scs=True, gives_lower_bound=True)

STRATEGIES = {
    "scs": SCS,
    "preserve": Strategy(
        lambda problem: preserve(problem), needs_itemsets=True, no_worse_than_scs=True
    ),
    "fewest": FEWEST,
    "iga": Strategy(lambda problem: iga(problem)),
    "swa": Strategy(lambda problem: swa(problem)),
}
