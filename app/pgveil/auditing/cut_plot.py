"""Where the marks go in the plot of a pattern's cuts. templates/cuts.html draws them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pgveil.auditing.findings import CutAudit

NOISE = 3  # standard deviations on either side of chance
NAMED = 8  # cuts that stand out get a row of their own, so that their labels cannot collide
_ROW = 22
_JITTER = (0, -4, 4)


@dataclass(frozen=True)
class Mark:
    x: int
    y: int
    stands_out: bool


@dataclass(frozen=True)
class Row:
    y: int
    label: str
    marks: list[Mark]
    note: str = ""


class CutPlot:
    width, left, right, top = 830, 245, 605, 18
    middle = (left + right) // 2

    def __init__(self, cuts: Sequence[CutAudit]) -> None:
        self._reach = _round_up(max(abs(cut.deviations) for cut in cuts))
        self.rows = list(self._rows(cuts))
        self.bottom = self.top + _ROW * len(self.rows)
        self.band = self._x(-NOISE), self._x(NOISE)
        steps = (self._reach * half // 2 for half in range(-2, 3))
        self.ticks = [(self._x(step), f"{step:+,}" if step else "0") for step in steps]

    def _rows(self, cuts: Sequence[CutAudit]) -> Iterator[Row]:
        farthest = sorted(cuts, key=lambda cut: (not cut.stands_out, -abs(cut.deviations)))
        named = [cut for cut in farthest[:NAMED] if cut.stands_out]
        dimensions = defaultdict(list)
        for cut in farthest[len(named) :]:
            dimensions[cut.dimension].append(cut)
        y = self.top + _ROW // 2
        for cut in named:
            note = f"{cut.observed:,} seen, {cut.expected:,.{int(cut.expected < 100)}f} expected"
            yield Row(y, f"{cut.dimension}: {cut.value}", self._marks([cut], y), note)
            y += _ROW
        for dimension in sorted(dimensions):
            others = any(cut.dimension == dimension for cut in named)
            label = f"{dimension}: others" if others else dimension
            yield Row(y, label, self._marks(dimensions[dimension], y))
            y += _ROW

    def _marks(self, cuts: Sequence[CutAudit], y: int) -> list[Mark]:
        """Of thousands of cuts, most fall on the same spot."""
        marks = (
            Mark(self._x(cut.deviations), y + _JITTER[number % len(_JITTER)], cut.stands_out)
            for number, cut in enumerate(cuts)
        )
        return list(dict.fromkeys(marks))

    def _x(self, deviations: float) -> int:
        return self.middle + round(deviations / self._reach * (self.right - self.middle))


def _round_up(deviations: float) -> int:
    """The end of the axis: a round, even number, well outside the band."""
    step = 2 if deviations <= 10 else 10
    return max(2 * NOISE, step * math.ceil(deviations / step))
