"""The cuts into which a reader could divide the source's transactions, as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from psycopg.sql import SQL, Composable, Identifier

from pgveil.dataset import slices
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.subset import Subset
from pgveil.mining.arrays import Integers, Mask
from pgveil.mining.cuts import Dimension, by_column
from pgveil.policy import Itemset
from pgveil.shape import Column
from pgveil.slice import Slice

_FIRST = 4  # the recount's lower dimensions are the whole, two of stretches, and the night
_DATES = ("date", "timestamp")

Survey = dict[Column, tuple[bool, bool]]
"""For each released column, whether it is constant within transactions, and mostly positive."""


def among(subset: Subset, count: int, keys: Composable) -> Mask:
    """For each of the subset's transactions, whether a relation has its key."""
    (packed,) = subset.dataset.row("cuts.numbers", table=subset.of("transactions"), key_table=keys)
    found = np.zeros(count, np.bool_)
    found[np.frombuffer(packed, ">i4")] = True
    return found


def survey_columns(dataset: Dataset, lines: Composable) -> Survey:
    return {
        column: dataset.row("cuts.survey_column", upcoming=lines, column=column.stored_as)
        for column in dataset.shape.columns
    }


def cut_columns(dataset: Dataset, survey: Survey | None = None) -> list[tuple[Identifier, Column]]:
    """The columns by which a reader can group whole transactions; by default, of the source."""
    keys = dataset.shape.stored_keys
    if survey is None:
        survey = survey_columns(dataset, dataset.table("lines"))
    return [key for key in keys if len(keys) > 1 or key[1].base_type.startswith(_DATES)] + [
        (column.stored_as, column) for column, (is_constant, _) in survey.items() if is_constant
    ]


@dataclass(frozen=True)
class Cuts:
    """What divides a job's transactions, besides the key's order and the nights."""

    dataset: Dataset
    columns: list[tuple[Identifier, Column]]
    slices: list[Slice]  # cuts that are each within noise can add up to a slice that is not

    @classmethod
    def of(cls, dataset: Dataset, slices: Iterable[Slice]) -> Cuts:
        columns = cut_columns(dataset)
        names = {column.name for _, column in (*columns, *dataset.shape.stored_keys)}
        return cls(dataset, columns, [one for one in slices if one.where and names >= {*one.where}])

    def as_json(self) -> list[object]:
        return [*(column.name for _, column in self.columns), *(one.where for one in self.slices)]

    def expressions(self) -> Iterator[Composable]:
        """For each column and then each slice, an aggregate: a transaction's two cuts, as texts."""
        for stored, _ in self.columns:
            text = self.dataset.compose("fragment.least_text", column=stored)
            yield self.dataset.compose("fragment.cuts_of_column", text=text)
        for part in self.slices:
            yield self.dataset.compose("fragment.cuts_of_slice", conditions=self._where(part))

    def dimensions(self, subset: Subset, count: int) -> dict[int, Dimension]:
        """By their numbers in the recount."""
        found = [_read(subset, count, *pair) for pair in self.columns]
        found += [[self.of_slice(subset, count, part)] for part in self.slices]
        return {
            _FIRST + 2 * place + second: dimension
            for place, pair in enumerate(found)
            for second, dimension in enumerate(pair)
            if len(dimension.labels) > 1 or not subset.is_whole
        }

    def recounted(self, number: int, labels: Sequence[str]) -> dict[Itemset, Integers]:
        """The supports that the recount has for each of a dimension's cuts."""
        places = {label: place for place, label in enumerate(labels)}
        found: dict[Itemset, Integers] = defaultdict(lambda: np.zeros(len(labels), np.int64))
        wanted = {"dimension": number, "cuts": list(places)}
        for cut, items, support in self.dataset.execute("cuts.recounted", wanted):
            found[tuple(items)][places[cut]] = support
        return found

    def _where(self, part: Slice) -> Composable:
        return SQL(" AND ").join(slices.where(self.dataset, part))

    def of_slice(self, subset: Subset, count: int, part: Slice) -> Dimension:
        fields = {"conditions": self._where(part), "rows": subset.of("lines_or_rows")}
        cuts = among(subset, count, self.dataset.compose("slice.keys", **fields)).astype(np.int32)
        return Dimension(f'the slice of "{part.partner}"', cuts, ["false", "true"])


def _read(subset: Subset, count: int, stored: Identifier, column: Column) -> list[Dimension]:
    dataset = subset.dataset
    is_key = (stored, column) in dataset.shape.stored_keys
    statement = "cuts.by_key_column" if is_key else "cuts.by_released_column"
    fields = {"column": stored, "table": subset.of("transactions"), "rows": subset.of("lines")}
    values, packed = zip(*dataset.execute(statement, **fields), strict=True)
    places = np.empty(count, np.int32)
    sizes = np.fromiter(map(len, packed), np.int64) // 4
    places[np.frombuffer(b"".join(packed), ">i4")] = np.arange(len(values)).repeat(sizes)
    return [replace(one, cuts=one.cuts[places]) for one in by_column(column.name, values)]
