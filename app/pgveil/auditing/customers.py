"""The search across one customer's transactions: do diaper buyers' other baskets hold more beer?"""

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.divisions import Division
from pgveil.auditing.findings import Sign
from pgveil.auditing.sides import Side, Split
from pgveil.auditing.significance import noise_limit, surprise
from pgveil.mining.arrays import Integers
from pgveil.mining.cuts import MIN_EXPECTED

MIN_CUSTOMERS = 10  # who buy a side, and who do not
LEAST_RATIO = 1.5  # customers differ in taste, so a smaller one is common among unrelated items


class Customers:
    """The transactions, linked by one column. `sizes` are their numbers of rows."""

    def __init__(self, link: Division, sizes: Integers) -> None:
        self._link, self._sizes = link, sizes
        self._rows = np.bincount(link.dimension.cuts, sizes)
        self._known = np.array([label != "none" for label in link.dimension.labels])

    def sign(self, split: Split, tries: int) -> Sign | None:
        for bought, other in ((split.rest, split.one), (split.one, split.rest)):
            if ratio := self._ratio(bought, other, split.both, noise_limit(2 * tries)):
                column = self._link.dimension.name
                sentence = (
                    f"A partner links the transactions that have the same {column}. Where one "
                    f"holds {bought.name}, the others hold {other.name} {ratio:.1f} times as "
                    "often as everyone else's do."
                )
                remedy = (
                    f"{advice.on_column(column)} No target hides a pattern across transactions, "
                    "unless the job makes that column its source.transaction."
                )
                return Sign("customer", sentence, remedy)
        return None

    def _ratio(self, bought: Side, other: Side, both: Integers, limit: float) -> float | None:
        """How much more of `other` the buyers' other transactions hold, if that is beyond noise.

        Rates are per row, since those who fill larger baskets buy more of everything.
        """
        link = self._link
        holders = link.dimension.cuts[bought.holders]
        rows = self._rows - np.bincount(holders, self._sizes[bought.holders], len(self._rows))
        seen = link.count(other.holders) - link.count(both)
        counted = self._known & (rows > 0)
        is_buyer, rows, seen = link.count(bought.holders)[counted] > 0, rows[counted], seen[counted]
        observed = int(seen[is_buyer].sum())
        if min(is_buyer.sum(), (~is_buyer).sum()) < MIN_CUSTOMERS or observed < MIN_EXPECTED:
            return None
        share, total = rows[is_buyer].sum() / rows.sum(), int(seen.sum())
        # One customer's transactions are alike, so the variance is taken between customers.
        residuals = (is_buyer - share) * (seen - rows * total / rows.sum())
        variance = max(np.square(residuals).sum(), total * share * (1 - share))
        ratio = float(observed / share / (max(total - observed, 1) / (1 - share)))
        is_sign = ratio >= LEAST_RATIO and surprise(observed, total * share, variance) > limit
        return ratio if is_sign else None
