import random
from collections import Counter

import pytest

from pgveil.guarantees.duplicate_transactions import suspicious_duplicates


def baskets(draw, count, products):
    weights = [1 / rank for rank in range(1, products + 1)]
    return [
        frozenset(draw.choices(range(products), weights, k=draw.randint(1, 6)))
        for _ in range(count)
    ]


def duplicates(left, arrived, transactions):
    gone, came = Counter(left), Counter(arrived)
    turnover = Counter((gone[basket], came[basket]) for basket in gone | came)
    return suspicious_duplicates(
        [(*sides, count) for sides, count in turnover.items()], transactions
    )


@pytest.mark.parametrize("products", [4, 12, 100, 1000])
def test_ordinary_turnover_raises_no_alarm(products):
    draw = random.Random(products)
    for _ in range(100):
        left, arrived = draw.choice([5, 40, 400]), draw.choice([5, 40, 400])
        assert not duplicates(baskets(draw, left, products), baskets(draw, arrived, products), left)


@pytest.mark.parametrize("products", [12, 100, 1000])
def test_a_renumbered_window_does(products):
    orders = baskets(random.Random(products), 800, products)
    assert duplicates(orders[:700], orders[100:], 700) >= 600


def test_a_few_orders_entered_again_do_not():
    orders = baskets(random.Random(0), 1000, 1000)
    assert not duplicates(orders[:30], orders, 100_000)
    assert duplicates(orders[:300], orders, 100_000)
