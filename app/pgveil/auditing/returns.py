"""The search for returns whose purchase is missing: each shows a row that was deleted."""

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.divisions import Division
from pgveil.auditing.findings import Sign
from pgveil.auditing.sides import Side
from pgveil.auditing.significance import noise_limit, surprise
from pgveil.mining.arrays import Integers, Mask, find
from pgveil.mining.baskets import Baskets

MIN_UNMATCHED = 3
PRIOR_RETURNS = 20  # where other items have few returns, one in this many is taken to be unmatched


class Returns:
    """Returns, matched with purchases of the same item in the same cut of `link`.

    Some purchases are older than the data. The items that are `intact` show how many.
    """

    def __init__(self, release: Baskets, returns: Baskets, link: Division, intact: Mask) -> None:
        self._column = link.column
        cases, returned = np.unique(_keys(returns, link.dimension.cuts), return_counts=True)
        rows = np.zeros(len(cases), np.int64)
        for first, block in release.blocks():
            places = find(cases, _keys(block, link.dimension.cuts[first : first + len(block)]))
            np.add.at(rows, places[places >= 0], 1)
        items = cases % release.item_count
        self._returned = np.bincount(items, minlength=release.item_count)
        self._unmatched = np.bincount(items[rows == returned], minlength=release.item_count)
        usual = self._unmatched[intact].sum() + 1, self._returned[intact].sum() + PRIOR_RETURNS
        self._usual = float(usual[0] / usual[1])

    def sign(self, item: Side, tries: int) -> Sign | None:
        (number,) = item.items
        returned, unmatched = int(self._returned[number]), int(self._unmatched[number])
        expected = returned * self._usual
        if self._column is None:
            return self._never_sold(item) if unmatched else None
        if unmatched < max(MIN_UNMATCHED, expected):
            return None
        if surprise(unmatched, expected, expected * (1 - self._usual)) <= noise_limit(tries):
            return None
        sentence = (
            f"A partner matches returns with purchases by {self._column}. Of {returned:,} who "
            f"returned {item.name}, {unmatched:,} never bought it, where other items suggest "
            f"{expected:,.1f}. What else they bought shows why the purchase is missing."
        )
        return Sign("returns", sentence, f"{_LEAVE_OUT} Or: {advice.on_column(self._column)}")

    @staticmethod
    def _never_sold(item: Side) -> Sign:
        sentence = f"A partner looks at the returns. {item.name} is returned, yet never sold."
        return Sign("returns", sentence, _LEAVE_OUT)


_LEAVE_OUT = "Leave the lines with a negative quantity out of the source, with source.query."


def _keys(baskets: Baskets, cuts: Integers) -> Integers:
    """A number for each row, from its basket's cut and its item."""
    return cuts.astype(np.int64).repeat(baskets.sizes) * baskets.item_count + baskets.items
