import random

import numpy as np
import pytest

from pgveil.mining.baskets import BasketBuilder, Baskets
from pgveil.mining.miner import frequent_itemsets


def as_lists(baskets):
    return [run.tolist() for run in np.split(baskets.items, baskets.starts[1:-1])]


@pytest.mark.parametrize("highest", [200, 2**16 - 1, 2**16, 2**20])
def test_built_baskets_equal_plain_ones_however_their_items_are_stored(highest):
    draw, builder, every = random.Random(highest), BasketBuilder(), []
    for items in ([0, 1, 2], [1, 2, highest - 1, highest], [0, 2]):
        block = [draw.choices(items, k=draw.randrange(6)) for _ in range(40)]
        given = Baskets.of(block, highest + 1)
        builder.add(given.sizes, given.items)
        every += [sorted(set(basket)) for basket in block]
    built, plain = builder.baskets(highest + 1), Baskets.of(every, highest + 1)
    assert built.packed.itemsize == (2 if highest < 2**16 else 4)
    assert as_lists(built) == every
    numbers, items = np.arange(30, 70), np.full(40, highest)
    for derive in (
        lambda baskets: baskets.select(numbers),
        lambda baskets: baskets.between(30, 70),
        lambda baskets: baskets.without(numbers, items),
        Baskets.visible,
    ):
        assert derive(built).items.dtype == np.int32
        assert as_lists(derive(built)) == as_lists(derive(plain))
    assert list(frequent_itemsets(built, 3)) == list(frequent_itemsets(plain, 3))
