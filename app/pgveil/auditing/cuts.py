"""The search by cuts: is a pattern too common or too rare in one store, month or night?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.divisions import Counts, Division
from pgveil.auditing.findings import LISTED_CUTS, CutAudit, Search, Sign
from pgveil.auditing.sides import Split
from pgveil.auditing.significance import deviations, noise_limit, surprise
from pgveil.mining.arrays import Integers
from pgveil.mining.cuts import MIN_EXPECTED, Floats

LAST_NIGHTS = (7, 30)  # taken together, as are all nights but the first


@dataclass(frozen=True)
class Tally:
    """A pattern's counts in the cuts of one dimension."""

    search: Search
    name: str
    labels: Sequence[str]
    counts: Counts
    column: str | None = None

    @classmethod
    def of(cls, search: Search, division: Division, split: Split) -> Tally:
        name, labels = division.dimension.name, division.dimension.labels
        return cls(search, name, labels, division.counts(split), division.column)

    @property
    def tries(self) -> int:
        """The cuts in which the pattern could have stood out."""
        return int(np.count_nonzero(self.counts.most >= MIN_EXPECTED))

    @cached_property
    def telling(self) -> Integers:
        """The cuts that show or expect enough."""
        counts = self.counts
        return np.flatnonzero(np.maximum(counts.observed, counts.expected) >= MIN_EXPECTED)

    @cached_property
    def surprises(self) -> Floats:
        counts, cuts = self.counts, self.telling
        return surprise(counts.observed[cuts], counts.expected[cuts], counts.variance[cuts])

    def cuts(self, limit: float) -> Iterator[CutAudit]:
        """The most surprising of those that expect enough or stand out."""
        counts, stands_out = self.counts, self.surprises > limit
        listed = np.flatnonzero(stands_out | (counts.expected[self.telling] >= MIN_EXPECTED))
        listed = listed[np.argsort(-self.surprises[listed], kind="stable")[:LISTED_CUTS]]
        cuts = self.telling[listed]
        observed, expected = counts.observed[cuts], counts.expected[cuts]
        figures = observed, expected, deviations(observed, expected, counts.variance[cuts])
        rows = zip(*(one.tolist() for one in (cuts, *figures, stands_out[listed])), strict=True)
        return (CutAudit(self.name, self.labels[cut], *row) for cut, *row in rows)


def nights_together(nights: Counts) -> Tally:
    """An excess too small to show in one night adds up over several."""
    later = len(nights.observed) - 1
    spans = [span for span in (*(n for n in LAST_NIGHTS if n < later), later) if span > 1]
    starts = np.array(spans, np.int64) - 1
    sums = (np.cumsum(figures[::-1])[starts] for figures in vars(nights).values())
    labels = [f"the last {span:,} nights" for span in spans]
    return Tally("night", "nights together", labels, Counts(*sums))


class CutSearch:
    """All the cuts of one split of a pattern, which is one of so many `patterns`."""

    def __init__(self, split: Split, tallies: list[Tally], patterns: int) -> None:
        self.split = split
        limit = noise_limit(patterns * sum(tally.tries for tally in tallies))
        highest = max(float(tally.surprises.max(initial=0)) for tally in tallies)
        self.beyond_noise = max(0.0, highest - limit)
        found = [(tally, cut) for tally in tallies for cut in tally.cuts(limit)]
        self._found = sorted(found, key=lambda f: (not f[1].stands_out, -abs(f[1].deviations)))

    @property
    def cuts(self) -> tuple[CutAudit, ...]:
        return tuple(cut for _, cut in self._found[:LISTED_CUTS])

    def signs(self, is_chance: bool) -> Iterator[Sign]:
        """For each search, its most extreme cut."""
        extreme = {t.search: (t, cut) for t, cut in reversed(self._found) if cut.stands_out}
        for search, (tally, cut) in extreme.items():
            remedy = advice.on_hiding(is_chance)
            if tally.column and is_chance:
                remedy = f"{advice.on_column(tally.column)} Otherwise: {remedy}"
            yield Sign(search, self._sentence(tally, cut), remedy)

    def _sentence(self, tally: Tally, cut: CutAudit) -> str:
        if tally.search == "night":
            action, place = "looks at the new transactions of each night", f"In {cut.value}"
        elif len(tally.labels) == 1:
            action, place = "compares it with its parts", "In the whole release"
        else:
            action = f"groups the transactions by {tally.name.replace(', by ', ', then by ')}"
            place = f'In "{cut.value}"'
        meaning = "they sell together" if cut.deviations > 0 else "rows seem to be missing"
        return (
            f"A partner {action}. {place}, {self.split.rest.name} and {self.split.one.name} are "
            f"together in {cut.observed:,} transactions where chance would give "
            f"{cut.expected:,.1f}, so {meaning}."
        )
