"""Small random jobs, and their targets counted in the plainest way."""

from fractions import Fraction
from itertools import combinations

from pgveil.policy import Chance, Share
from support.planner_inputs import Rule


def random_baskets(rng, items, count):
    density = rng.uniform(0.3, 0.8)
    return [
        {item for item in items if rng.random() < density} or {rng.choice(items)}
        for _ in range(count)
    ]


def random_patterns(rng, items, count):
    return [frozenset(rng.sample(items, rng.choice([1, 2, 2, 2, 3, 3, 4]))) for _ in range(count)]


def random_sensitivity(rng, items, patterns):
    """Every pattern keeps an item that may be deleted."""
    values = rng.choice([[1], [0, 1, 1], [0, 0.5, 1, 2, 3]])
    sensitivity = {item: rng.choice(values) for item in items}
    for pattern in patterns:
        if not any(sensitivity[item] for item in pattern):
            sensitivity[min(pattern)] = 1
    return sensitivity


def random_target(rng, pattern):
    targets = [1, rng.randint(2, 8), Share(Fraction(rng.randint(5, 50), 100))]
    if len(pattern) > 1:
        antecedent = frozenset(rng.sample(sorted(pattern), rng.randrange(1, len(pattern))))
        targets += [Chance(), Rule(Fraction(rng.randint(10, 100), 100), antecedent)]
    return rng.choice(targets)


def support(items, baskets):
    return sum(set(items) <= basket for basket in baskets)


def meets(pattern, target, baskets):
    seen, total = support(pattern, baskets), sum(1 for basket in baskets if basket)
    if seen == 0:
        return True
    if isinstance(target, Share):
        return seen < target.value * total
    if isinstance(target, Rule):
        return seen < target.below * support(target.antecedent, baskets)
    if isinstance(target, Chance):
        return any(
            total * seen <= support(set(pattern) - {item}, baskets) * support({item}, baskets)
            for item in pattern
        )
    return seen < target


def all_met(patterns, targets, baskets):
    return all(meets(*pair, baskets) for pair in zip(patterns, targets, strict=True))


def subsets(values):
    """The shortest first."""
    for size in range(len(values) + 1):
        yield from combinations(values, size)
