"""The ways to divide a release's transactions, and a pattern's counts in each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pgveil.auditing.details import Details
from pgveil.auditing.sides import Split
from pgveil.mining.arrays import Integers
from pgveil.mining.cuts import Dimension, Floats, by_column, by_key_order, expectation


@dataclass(frozen=True)
class Counts:
    """A pattern in each cut of one dimension."""

    observed: Integers
    expected: Floats  # if its two sides were unrelated there
    variance: Floats
    most: Integers  # the support of its rarer side


@dataclass(frozen=True)
class Division:
    dimension: Dimension
    column: str | None = None  # the one that it comes from

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.dimension.cuts, minlength=len(self.dimension.labels))

    def count(self, baskets: Integers) -> Integers:
        return np.bincount(self.dimension.cuts[baskets], minlength=len(self.dimension.labels))

    def counts(self, split: Split) -> Counts:
        ones, others = self.count(split.one.holders), self.count(split.rest.holders)
        expected, deviation = expectation(self.sizes, ones, others)
        return Counts(self.count(split.both), expected, deviation**2, np.minimum(ones, others))


@dataclass(frozen=True)
class Divisions:
    whole: Division
    columns: list[Division]
    stretches: list[Division]  # the finest comes last
    nights: Division | None  # if there are several

    @classmethod
    def of(cls, details: Details, visible: Integers) -> Divisions:
        """For the baskets with these numbers, which become 0, 1, 2 and so on."""
        whole = Dimension("all transactions", np.zeros(len(visible), np.int32), ["all"])
        columns = [
            Division(dimension, name)
            for name, values in details.columns.items()
            for dimension in by_column(name, [values[basket] for basket in visible.tolist()])
            if 1 < len(dimension.labels) < len(visible)
        ]
        stretches = list(map(Division, by_key_order(len(visible))))
        nights = None if details.nights is None else _by_night(details.nights[visible])
        return cls(Division(whole), columns, stretches, nights)

    @property
    def links(self) -> list[Division]:
        """The columns that may tie transactions to one buyer: all but dates."""
        return [one for one in self.columns if one.dimension.name == one.column]


def _by_night(nights: Integers) -> Division | None:
    distinct = np.unique(nights)
    cuts = distinct.searchsorted(nights)
    labels = [f"night {number + 1} of {len(distinct)}" for number in range(len(distinct))]
    return Division(Dimension("night", cuts.astype(np.int32), labels)) if len(labels) > 1 else None
