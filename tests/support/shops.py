"""Generated shops with a secret, and releases of them that heed only the overall lift."""

import numpy as np

from pgveil.auditing.details import Details
from pgveil.auditing.metrics import assess
from pgveil.mining.baskets import Baskets
from pgveil.policy import Chance
from support.planner_inputs import make_policy

BEER, DIAPERS, WIPES = 0, 1, 2
SIZE = 24_000
STORES = np.arange(SIZE) % 12
NAMES = ["beer", "diapers", "wipes", *(f"product {number}" for number in range(57))]


def unrelated(seed=0):
    """A row for each transaction and a column for each item."""
    sales = np.random.default_rng(seed).random((SIZE, len(NAMES))) < 0.1
    sales[:, -1] |= ~sales[:, 3:].any(axis=1)  # so that no deletion empties a transaction
    return sales


def related(sales, where, share, rest=(DIAPERS,)):
    """In these transactions, a share of those who buy the rest also buy beer."""
    sales, lucky = sales.copy(), np.random.default_rng(100).random(SIZE) < share
    sales[:, BEER] |= where & sales[:, rest].all(axis=1) & lucky
    return sales


def thinned(sales, among=True, rest=(DIAPERS,)):
    """Delete beer from random transactions that hold the pattern, until its lift is 1."""
    sales, has_rest = sales.copy(), sales[:, rest].all(axis=1)
    holders = np.flatnonzero(has_rest & sales[:, BEER] & among)
    for holder in np.random.default_rng(200).permutation(holders):
        if (has_rest & sales[:, BEER]).mean() <= has_rest.mean() * sales[:, BEER].mean():
            break
        sales[holder, BEER] = False
    return sales


def baskets(sales):
    return Baskets.of([np.flatnonzero(row) for row in sales], len(NAMES))


def audited(source, release, pattern=("beer", "diapers"), target=None, **details):
    """Without a min_support. Columns are given as arrays."""
    columns = {name: list(map(str, values)) for name, values in details.pop("columns", {}).items()}
    policy, shown = make_policy([pattern], [target or Chance()]), Details(columns, **details)
    return assess(baskets(source), baskets(release), NAMES, policy, None, details=shown)


def searches(audit):
    return [sign.search for sign in audit.patterns[0].signs]
