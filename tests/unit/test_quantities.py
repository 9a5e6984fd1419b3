import random

import pytest

from pgveil.release.quantities import find_quantities
from pgveil.shape import Column


def found(orders=60, **columns):
    """Each column is a function of a line's order, position, item and units."""
    draw = random.Random(0)
    lines = [
        (order, position, item, draw.randint(1, 4))
        for order in range(orders)
        for position, item in enumerate(draw.sample(range(20), 3), 1)
    ]
    sample = [(line[0], line[2], *(str(f(*line)) for f in columns.values())) for line in lines]
    return {q.name: q.kind for q in find_quantities(list(map(Column, columns)), sample)}


def units(order, position, item, count):
    return count


def price(order, position, item, count):
    return item + 0.5


def amount(order, position, item, count):
    return (item + 0.5) * count


def of_order(order, position, item, count):
    return order % 12


@pytest.mark.parametrize("name", ["store_id", "filiale", "order_total", "total_quantity"])
def test_what_is_constant_within_transactions_is_no_quantity(name):
    assert found(**{name: of_order}) == {}


@pytest.mark.parametrize(
    "name", ["promo_id", "PromoID", "promoid", "StockCode", "lot no", "tax_rate", "week"]
)
def test_an_id_or_a_ratio_is_no_quantity_although_it_varies(name):
    assert found(**{name: units}) == {}


@pytest.mark.parametrize(
    "column",
    [
        lambda order, position, item, count: position,
        lambda order, position, item, count: item % 5,
        lambda order, position, item, count: f"00{count}",
        lambda order, position, item, count: f"box of {count}",
    ],
    ids=["line number", "department", "padded code", "text"],
)
def test_the_data_unmasks_a_code_whose_name_says_nothing(column):
    assert found(x=column) == {}


def test_a_measure_with_an_unknown_name_is_summed_but_is_neither_units_nor_money():
    assert found(litres=units) == {"litres": "other"}


def test_units_that_are_always_one_still_count():
    assert found(qty=lambda *line: 1) == {"qty": "units"}


@pytest.mark.parametrize("orders", [1, 60])
@pytest.mark.parametrize("name", ["price", "UnitPrice", "unit_amount"])
def test_a_unit_price_gives_money_only_with_units(name, orders):
    assert found(orders, **{name: price}) == {}
    assert found(orders, qty=units, **{name: price}) == {"qty": "units", f"qty x {name}": "money"}


@pytest.mark.parametrize("name", ["line_total", "amount_paid", "price"])
def test_the_amount_of_a_line_is_not_multiplied_again(name):
    assert found(qty=units, **{name: amount}) == {"qty": "units", name: "money"}


def test_a_cost_is_not_taken_for_the_sales():
    assert found(qty=units, unit_cost=price)["qty x unit_cost"] == "other"
