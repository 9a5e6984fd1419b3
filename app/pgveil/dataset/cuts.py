"""The cuts into which a reader could divide the source's transactions, as arrays."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from psycopg.sql import SQL, Composable, Identifier

from pgveil.dataset import slices
from pgveil.dataset.dataset import Dataset
from pgveil.mining.arrays import Mask
from pgveil.mining.cuts import Dimension, by_column
from pgveil.shape import Column
from pgveil.slice import Slice

_DATES = ("date", "timestamp")

Survey = dict[Column, tuple[bool, bool]]
"""For each released column, whether it is constant within transactions, and mostly positive."""


def new_transactions(dataset: Dataset, count: int, *, has_ledger: bool) -> Mask:
    is_new = np.full(count, not has_ledger)
    if has_ledger:
        is_new[np.frombuffer(dataset.value("cuts.new_transactions"), ">i4")] = True
    return is_new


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


def read_dimensions(dataset: Dataset, count: int, parts: Iterable[Slice]) -> list[Dimension]:
    columns = cut_columns(dataset)
    found = [one for pair in columns for one in _read(dataset, count, *pair)]
    names = {column.name for _, column in (*columns, *dataset.shape.stored_keys)}
    found += [_of(dataset, count, part) for part in parts if part.where and names >= {*part.where}]
    return [dimension for dimension in found if len(dimension.labels) > 1]


def _of(dataset: Dataset, count: int, part: Slice) -> Dimension:
    """Cuts that are each within noise can add up to a slice that is not."""
    conditions = SQL(" AND ").join(slices.where(dataset, part))
    cuts = np.zeros(count, np.int32)
    cuts[np.frombuffer(dataset.row("slice.cut", conditions=conditions)[0], ">i4")] = 1
    return Dimension(f'the slice of "{part.partner}"', cuts, ["outside", "inside"])


def _read(dataset: Dataset, count: int, stored: Identifier, column: Column) -> list[Dimension]:
    is_key = (stored, column) in dataset.shape.stored_keys
    statement = "cuts.by_key_column" if is_key else "cuts.by_released_column"
    values, packed = zip(*dataset.execute(statement, column=stored), strict=True)
    places = np.empty(count, np.int32)
    sizes = np.fromiter(map(len, packed), np.int64) // 4
    places[np.frombuffer(b"".join(packed), ">i4")] = np.arange(len(values)).repeat(sizes)
    return [replace(one, cuts=one.cuts[places]) for one in by_column(column.name, values)]
