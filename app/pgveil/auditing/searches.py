"""The searches that a partner's analyst would run on a release, beside the scan for holes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.companions import Companions
from pgveil.auditing.customers import Customers
from pgveil.auditing.cuts import CutSearch, Tally, nights_together
from pgveil.auditing.details import Details
from pgveil.auditing.divisions import Divisions
from pgveil.auditing.findings import CutAudit, Sign
from pgveil.auditing.members import MemberSearch
from pgveil.auditing.returns import Returns
from pgveil.auditing.sides import Holders, Split
from pgveil.auditing.significance import deviations
from pgveil.auditing.stops import find_stop
from pgveil.mining.arrays import Integers, Mask
from pgveil.mining.baskets import Baskets


@dataclass(frozen=True)
class Found:
    signs: tuple[Sign, ...]
    cuts: tuple[CutAudit, ...] = ()
    companion_rank: int | None = None


class Searches:
    """For so many `patterns` made of `items`. An item is `intact` if it has lost no row."""

    def __init__(
        self,
        release: Baskets,
        names: Sequence[str],
        details: Details,
        *,
        items: Integers,
        patterns: int,
        intact: Mask,
        members: MemberSearch | None = None,
    ) -> None:
        self._members, self._revealing = members, details.revealing
        visible = np.flatnonzero(release.is_visible)
        baskets = release.visible()
        self._patterns, self._intact = patterns, intact
        self._holders = Holders(baskets, items, names)
        self._divisions = divisions = Divisions.of(details, visible)
        self._customers = [Customers(link, baskets.sizes) for link in divisions.links]
        self._returns = []
        if details.returns is not None and details.returns.rows:
            returns, links = details.returns.select(visible), [*divisions.links, divisions.whole]
            self._returns = [Returns(baskets, returns, link, intact) for link in links]
        self.companions = Companions(baskets)

    def search(self, items: tuple[int, ...], *, is_chance: bool, is_ranked: bool) -> Found:
        """`is_ranked` says that the scan for holes has judged its support in the whole release."""
        missing = _first(self._missing_purchases(items)) + _first(self._columns(items))
        if len(items) == 1:
            stops = () if self._intact[items[0]] else _first(self._stops(items, None, is_chance))
            return Found(stops + missing)
        cuts = min(
            (self._cut(split, is_ranked) for split in self._holders.splits(items)),
            key=lambda search: (search.beyond_noise, self._distance_from_chance(search.split)),
        )
        split, signs = cuts.split, tuple(cuts.signs(is_chance))
        standing = self.companions.standing(split)
        if standing and standing.stands_out:
            signs += (self.companions.sign(split, standing.rank, is_chance),)
        if self._members:
            signs += _first([self._members.sign(split, self._patterns, is_chance)])
        tries = self._patterns * len(self._customers)
        signs += _first(customers.sign(split, tries) for customers in self._customers)
        signs += _first(self._stops(items, split, is_chance)) + missing
        return Found(signs, cuts.cuts, standing.rank if standing else None)

    def _cut(self, split: Split, is_ranked: bool) -> CutSearch:
        divisions = self._divisions
        searched = divisions.columns + divisions.stretches + [divisions.whole] * (not is_ranked)
        tallies = [Tally.of("cut", division, split) for division in searched]
        if divisions.nights:
            nights = Tally.of("night", divisions.nights, split)
            tallies += [nights, nights_together(nights.counts)]
        return CutSearch(split, tallies, self._patterns)

    def _distance_from_chance(self, split: Split) -> float:
        counts = self._divisions.whole.counts(split)
        return abs(float(deviations(counts.observed, counts.expected, counts.variance)[0]))

    def _stops(
        self, items: tuple[int, ...], split: Split | None, is_chance: bool
    ) -> Iterator[Sign | None]:
        pattern = self._holders.side(items)
        for order in filter(None, (self._divisions.nights, self._divisions.stretches[-1])):
            yield find_stop(pattern, split, order, self._patterns, is_chance)

    def _missing_purchases(self, items: tuple[int, ...]) -> Iterator[Sign | None]:
        tries = self._patterns * len(items) * len(self._returns)
        for item in (item for item in items if not self._intact[item]):
            yield from (one.sign(self._holders.side((item,)), tries) for one in self._returns)

    def _columns(self, items: tuple[int, ...]) -> Iterator[Sign]:
        if self._intact[list(items)].all():
            return
        for column, reason in self._revealing.items():
            sentence = (
                f'A partner reads the column "{column}": {reason}. What is left in those '
                "transactions points at the pattern."
            )
            yield Sign("column", sentence, advice.on_column(column))


def _first(signs: Iterable[Sign | None]) -> tuple[Sign, ...]:
    return next(((sign,) for sign in signs if sign), ())
