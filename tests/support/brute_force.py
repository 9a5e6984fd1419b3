"""Mining by the definitions, on sets, to check the arrays against."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

from pgveil.mining.baskets import Baskets


def random_baskets(random):
    """Dense and small, or sparse and long enough that the miner projects."""
    count, items, size = random.choice([(12, 6, 6), (70, 8, 7), (300, 40, 5), (700, 150, 4)])
    weights = [1 / (item + 1) ** random.choice([0, 1]) for item in range(items)]
    return [
        set(random.choices(range(items), weights, k=random.randint(0, size))) for _ in range(count)
    ]


def as_arrays(*sides):
    """Each list of baskets as `Baskets` with the same item numbers, and then the names."""
    items = list(dict.fromkeys(item for side in sides for basket in side for item in basket))
    numbers = {item: number for number, item in enumerate(items)}
    numbered = ([[numbers[item] for item in basket] for basket in side] for side in sides)
    return *(Baskets.of(side, len(items)) for side in numbered), items


def subsets(items):
    return (frozenset(c) for size in range(1, len(items) + 1) for c in combinations(items, size))


def all_supports(baskets):
    return Counter(subset for basket in baskets for subset in subsets(basket))


def frequent(baskets, min_support):
    return {items: count for items, count in all_supports(baskets).items() if count >= min_support}


def rules(supports, min_confidence):
    return {
        (antecedent, items - antecedent)
        for items, support in supports.items()
        for antecedent in subsets(items)
        if antecedent != items and Fraction(support, supports[antecedent]) >= min_confidence
    }
