"""Generated shops in which some items sell together, and what a partner's analyst would measure."""

import math
import random
from collections import defaultdict

import numpy as np

from support.jobs import SECRET

PRODUCTS = [f"product {number}" for number in range(30)]


def shop(seed, count, together, items=SECRET):
    """Each item is in a fifth of the baskets. `together(n)` is the chance of all at once."""
    draw = random.Random(seed)
    return [
        {
            *draw.sample(PRODUCTS, draw.randint(1, 4)),
            *(item for item in items if draw.random() < 0.2),
            *items * (draw.random() < together(number)),
        }
        for number in range(count)
    ]


def shop_with_companions(seed, count):
    """Young parents buy beer, diapers and ten other things. Nobody else buys much of any."""
    draw = random.Random(seed)
    theirs = [*SECRET, *(f"baby {number}" for number in range(10))]
    return [
        {
            *draw.sample(PRODUCTS, draw.randint(1, 4)),
            *(item for item in theirs if draw.random() < (0.5 if is_parent else 0.03)),
        }
        for is_parent in (draw.random() < 0.1 for _ in range(count))
    ]


def deviation(baskets, one, rest):
    """By how many standard deviations the item and the rest meet oftener than by chance."""
    total, ones = len(baskets), sum(one in basket for basket in baskets)
    others = [basket for basket in baskets if set(rest) <= basket]
    expected = ones * len(others) / total
    variance = expected * (1 - ones / total) * (1 - len(others) / total)
    return (sum(one in basket for basket in others) - expected) / math.sqrt(variance)


def worst_cut(baskets, cuts, one="beer", rest=("diapers",)):
    grouped = defaultdict(list)
    for basket, cut in zip(baskets, cuts, strict=True):
        grouped[cut].append(basket)
    return max(abs(deviation(group, one, rest)) for group in grouped.values())


def companion_rank(baskets, pair=SECRET):
    """The pair's place among all pairs, from the lowest partial correlation."""
    names = sorted(set().union(*baskets))
    table = np.array([[name in basket for name in names] for basket in baskets])
    precision = np.linalg.inv(np.corrcoef(table.T))
    partial = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    own = partial[names.index(pair[0]), names.index(pair[1])]
    return int((partial[np.triu_indices(len(names), 1)] <= own).sum())
