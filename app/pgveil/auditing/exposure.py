"""Holes and pile-ups: what a hidden pattern's support gives away, in plain words."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from pgveil.auditing import advice
from pgveil.auditing.findings import Sign
from pgveil.auditing.holes import MAX_LENGTH, Hole, HoleScan

HOLES_LOOKED_AT = 100  # a reader will look through about this many natural holes
FALSE_POSITIVE_RATE = 0.05  # the share of scans in which chance alone may leave a "deep" hole
JUST_UNDER_DIVISOR = 50  # "just under" is within one transaction, or one part in this many

_SCAN = "A partner lists the itemsets that are rarer than their parts predict."


@dataclass(frozen=True)
class Exposure:
    hole: Hole | None
    examined: bool
    conspicuous: bool
    just_under: bool
    sentence: str
    signs: tuple[Sign, ...] = ()


class ExposureCheck:
    """Judges each pattern as a reader would who has the release and a scan for holes."""

    def __init__(self, scan: HoleScan) -> None:
        self._holes = scan.holes
        self._candidates = scan.candidates
        self.ranks = sorted(hole.rank for hole in self._holes.values())

    def exposure(
        self, number: int, length: int, before: int, after: int, threshold: int | None, met: bool
    ) -> Exposure:
        """`threshold` is the least support that misses a target other than chance."""
        hole = self._holes.get(number)
        examined = after >= before or 1 < length <= MAX_LENGTH
        if not met:
            sentence = "It misses its target, so a reader can mine it."
            return Exposure(hole, examined, False, False, sentence)
        conspicuous = hole is not None and after < before and self._conspicuous(hole)
        just_under = (
            threshold is not None
            and 0 < after < min(before, threshold)
            and threshold - after <= max(1, threshold // JUST_UNDER_DIVISOR)
        )
        if after >= before:
            sentence = "The release did not make it rarer, so hiding left no hole."
        elif hole is None:
            sentence = self._without_hole(length)
        else:
            sentence = self._with_hole(hole, after, conspicuous)
        signs = [Sign("hole", f"{_SCAN} {sentence}", advice.CHANGE_TARGET)] * conspicuous
        if just_under:
            pile_up = (
                f"At {after:,} it lies just under the threshold of {threshold:,}: a reader who "
                "mines a little lower will find it."
            )
            signs.append(Sign("pile-up", pile_up, advice.CHANGE_TARGET))
            sentence += f" {pile_up}"
        return Exposure(hole, examined, conspicuous, just_under, sentence, tuple(signs))

    def _conspicuous(self, hole: Hole) -> bool:
        patterns_ahead = bisect_right(self.ranks, hole.rank)
        deep = hole.depth > math.log(self._candidates / FALSE_POSITIVE_RATE)
        return deep and hole.rank - patterns_ahead <= max(HOLES_LOOKED_AT, patterns_ahead)

    def _with_hole(self, hole: Hole, support: int, conspicuous: bool) -> str:
        seen = {0: "in no transaction", 1: "once"}.get(support, f"{support:,} times")
        guess = (
            "A reader who looks for such holes could guess it."
            if conspicuous
            else "It does not stand out from the holes that occur naturally."
        )
        return (
            f"Its items occur together {seen} where about {hole.expected:,.0f} would be expected, "
            f"which ranks {hole.rank:,} of {self._candidates:,} such holes. {guess}"
        )

    def _without_hole(self, length: int) -> str:
        if length == 1:
            return "A reader who knows how well this item sells could notice the shortfall."
        if length > MAX_LENGTH:
            return f"The search for holes stops at {MAX_LENGTH} items, so it was not ranked."
        return "The search finds no hole: it is as common as its parts predict, or they are rare."
