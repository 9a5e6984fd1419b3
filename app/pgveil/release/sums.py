"""Lines, units and money, added up for each item."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from psycopg.sql import SQL, Composable, Identifier

from pgveil.database.statements import listed, trailing
from pgveil.dataset.dataset import Dataset
from pgveil.guarantees.revealing_columns import NUMBER
from pgveil.release.quantities import Quantity, find_quantities
from pgveil.shape import Column
from pgveil.summary import ItemEffect

_SAMPLE = 2_000  # transactions
_NUMERIC = ("smallint", "integer", "bigint", "numeric", "real", "double precision", "money")


@dataclass(frozen=True)
class Total:
    rows: int  # counted only for victims
    lines: int
    sums: dict[str, Decimal | None]  # by the quantity's name; None if a value is no number

    @classmethod
    def of(cls, effect: ItemEffect, wanted: Sequence[Quantity]) -> Total:
        saved = ((one.name, effect.sums.get(one.name)) for one in wanted)
        return cls(effect.deletions, effect.lines, {n: Decimal(t) if t else None for n, t in saved})

    def plus(self, other: Total, sign: int = 1) -> Total:
        pairs = ((name, ours, other.sums[name]) for name, ours in self.sums.items())
        sums = {n: None if a is None or b is None else a + sign * b for n, a, b in pairs}
        return Total(self.rows + sign * other.rows, self.lines + sign * other.lines, sums)


def quantities(dataset: Dataset) -> list[Quantity]:
    if not dataset.shape.columns:
        return []
    return find_quantities(dataset.shape.columns, sample_lines(dataset))


def sample_lines(dataset: Dataset) -> list[tuple[Any, ...]]:
    """Each is its transaction's number, its item's id, and then its values as text."""
    return dataset.execute("facts.sample_lines", {"transactions": _SAMPLE}).fetchall()


def of_rows(dataset: Dataset, wanted: Sequence[Quantity], rows: Composable) -> dict[str, Total]:
    """Over the source's lines for a relation of keys and item ids."""
    return _totals(dataset, "facts.withheld_by_item", wanted, rows=rows)


def of_ledger(dataset: Dataset) -> dict[str, Total]:
    """The ledger knows no lines, so each victim counts as one."""
    return {item: Total(rows, rows, {}) for item, rows in dataset.execute("facts.ledger_by_item")}


def of_release(
    dataset: Dataset, wanted: Sequence[Quantity], release: Composable
) -> dict[str, Total]:
    return _totals(
        dataset, "facts.released_by_item", wanted, upcoming=release, column=Identifier("item")
    )


def totals(dataset: Dataset, statement: str, wanted: Sequence[Quantity]) -> dict[str, Total]:
    """Of the victims that a statement puts into their table, or takes out."""
    kept = (SQL(f"sum(sums[{place}])") for place in range(1, len(wanted) + 1))
    columns = listed(_sum(dataset, quantity) for quantity in wanted)
    return _read(dataset, statement, wanted, and_sums=trailing(kept), columns=columns)


def _totals(
    dataset: Dataset, statement: str, wanted: Sequence[Quantity], **relation: Composable
) -> dict[str, Total]:
    and_sums = trailing(_sum(dataset, quantity) for quantity in wanted)
    return _read(dataset, statement, wanted, and_sums=and_sums, **relation)


def _read(
    dataset: Dataset, statement: str, wanted: Sequence[Quantity], **fields: Composable
) -> dict[str, Total]:
    return {
        item: Total(
            rows,
            lines,
            {q.name: t if t.is_finite() else None for q, t in zip(wanted, sums, strict=True)},
        )
        for item, rows, lines, *sums in dataset.execute(statement, {"number": NUMBER}, **fields)
    }


def _sum(dataset: Dataset, quantity: Quantity) -> Composable:
    product = SQL(" * ").join(_as_number(dataset, column) for column in quantity.columns)
    return SQL("coalesce(sum({}), 0)").format(product)


def _as_number(dataset: Dataset, column: Column) -> Composable:
    if column.base_type in _NUMERIC:
        return column.stored_as + SQL("::numeric")
    return dataset.compose("fragment.as_number", column=column.stored_as)
