"""A small chain of stores, with a product list, in tables."""

import random

import psycopg

from support.jobs import LINES

PRODUCTS = {
    **{f"beer {n}": ("beer", "Own" if n == 0 else "Hop") for n in range(4)},
    **{f"diapers {n}": ("diapers", "Snug") for n in range(4)},
    **{f"food {n}": (f"food {n % 5}x", "Own" if n < 3 else "Farm") for n in range(20)},
}
GROUPS = {
    "beer": {"category": "beer"},
    "diapers": {"category": "diapers"},
    "own": {"brand": "Own"},
}


def orders(seed, keys):
    """A quarter hold diapers, and those hold beer four times as often."""
    draw, found = random.Random(seed), {}
    for key in keys:
        found[key] = {f"food {draw.randrange(20)}" for _ in range(draw.randint(1, 3))}
        has_diapers = draw.random() < 0.25
        has_beer = draw.random() < (0.6 if has_diapers else 0.15)
        for name in ["diapers"] * has_diapers + ["beer"] * has_beer:
            found[key] |= {f"{name} {draw.randrange(4)}" for _ in range(draw.randint(1, 2))}
    return found


def open_chain(job, baskets, below=1):
    job.database.query("""
        CREATE TABLE lines (id integer, item text, quantity integer DEFAULT 2,
                            store integer GENERATED ALWAYS AS (id % 4) STORED);
        CREATE TABLE products (sku text, category text, brand text)""")
    sell(job, baskets)
    list_products(job, PRODUCTS)
    job.set(source=LINES, products={"table": "products", "item": "sku"}, groups=GROUPS)
    return job.hide(["beer", "diapers"], below=below)


def sell(job, baskets):
    rows = ((key, item) for key, items in baskets.items() for item in sorted(items))
    _copy(job, "lines (id, item)", rows)


def list_products(job, products):
    _copy(job, "products", ((item, *values) for item, values in products.items()))


def _copy(job, table, rows):
    with (
        psycopg.connect(job.database.url) as connection,
        connection.cursor().copy(f"COPY {table} FROM STDIN") as copying,
    ):
        for row in rows:
            copying.write_row(row)


def rows_of(baskets):
    return {(key, item) for key, items in baskets.items() for item in items}


def holders(rows, prefix):
    return {key for key, item, *_ in rows if item.startswith(prefix)}


def together(rows, one="beer", other="diapers"):
    return len(holders(rows, one) & holders(rows, other))
