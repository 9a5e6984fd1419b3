"""The strategies by name. Each is a pure function from a problem to victims."""

from pgveil.hiding.greedy import iga, scs, swa
from pgveil.hiding.problem import Problem, Strategy, Victims


def fewest(problem: Problem) -> Victims:
    from pgveil.hiding import optimum  # loads the solver, which is slow

    return optimum.fewest(problem)


def preserve(problem: Problem) -> Victims:
    from pgveil.hiding import preserving  # loads the compiler, which is slow

    return preserving.preserve(problem)


STRATEGIES: dict[str, Strategy] = {
    "scs": scs,
    "preserve": preserve,
    "fewest": fewest,
    "iga": iga,
    "swa": swa,
}
