"""Every strategy by name, and what callers need to know about it.

The job model and `--help` import this module, so a strategy's code is loaded only when it is used.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pgveil.hiding.problem import Problem
    from pgveil.hiding.victims import Victims


@dataclass(frozen=True)
class Strategy:
    solve: Callable[["Problem"], "Victims"]
    needs_itemsets: bool = False  # it needs the frequent itemsets, and so `mining.min_support`
    no_worse_than_scs: bool = False
    gives_lower_bound: bool = False


def _lazy(function: str) -> Callable[["Problem"], "Victims"]:
    return lambda problem: resolve_name(f"pgveil.hiding.strategies.{function}")(problem)


SCS = Strategy(_lazy("scs:scs"))
FEWEST = Strategy(_lazy("fewest.optimum:fewest"), no_worse_than_scs=True, gives_lower_bound=True)

STRATEGIES = {
    "scs": SCS,
    "preserve": Strategy(
        _lazy("preserve.search:preserve"), needs_itemsets=True, no_worse_than_scs=True
    ),
    "fewest": FEWEST,
    "iga": Strategy(_lazy("iga_swa:iga")),
    "swa": Strategy(_lazy("iga_swa:swa")),
}
