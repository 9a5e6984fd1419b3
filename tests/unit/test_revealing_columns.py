import itertools
import random

import pytest

from pgveil.guarantees.revealing_columns import find_revealing_columns


def lines(extra):
    """Orders with a quantity, a price and one more column, made from the order and the place."""
    draw = random.Random(1)
    for number in range(200):
        order = [
            (draw.randint(1, 4), draw.randint(50, 900) / 100) for _ in range(draw.randint(1, 6))
        ]
        for place, line in enumerate(order):
            yield number, *map(str, line), str(extra(number, order, place))


def total(order):
    return round(sum(quantity * price for quantity, price in order), 2)


serial = itertools.count()


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (lambda number, order, place: place + 1, "numbers the lines"),
        (lambda number, order, place: 10 * place, "numbers the lines"),
        (lambda number, order, place: f"L{next(serial):05}", "numbers the lines"),
        (lambda number, order, place: place * 200 + number, "numbers the lines"),
        (lambda number, order, place: len(order), "the number of lines"),
        (lambda number, order, place: total(order), '"quantity" x "price"'),
        (lambda number, order, place: total(order[: place + 1]), '"quantity" x "price"'),
        (lambda number, order, place: total(order) * 1.2 + 3, "looks like a total"),
    ],
)
def test_a_telltale_is_found_by_its_values(extra, reason):
    ((name, why),) = find_revealing_columns(["quantity", "price", "x"], list(lines(extra)))
    assert name == "x"
    assert reason in why


@pytest.mark.parametrize(
    "extra",
    [
        lambda number, order, place: number * 37 % 101,  # a customer
        lambda number, order, place: f"2020-01-{number % 28 + 1:02}",
        lambda number, order, place: total(order[place : place + 1]),  # the line's own amount
        lambda number, order, place: "Leeds",
    ],
)
def test_an_innocent_column_is_not(extra):
    assert list(find_revealing_columns(["quantity", "price", "x"], list(lines(extra)))) == []
