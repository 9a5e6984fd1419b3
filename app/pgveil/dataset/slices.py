"""Each partner's slice as the job defines it, and as a query on the release."""

from collections.abc import Iterable
from dataclasses import replace

import psycopg
from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.database.sql_log import Private
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.job.partners import Partner
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.shape import Column, Shape
from pgveil.slice import Slice


def defined_slices(named: NamedPolicy, shape: Shape) -> dict[str, Slice]:
    """Without the members of `holding`, which depend on the data."""
    columns = dict(zip(named.job.release.columns, shape.columns, strict=True))
    own = {column.name.lower(): column for _, column in shape.stored_row}

    def define(partner: Partner) -> Slice:
        where = {
            (columns.get(name) or own[name.lower()]).name: list(values)
            for name, values in partner.where.items()
        }
        holding = {
            name: named.groups[name].definition if name in named.groups else None
            for name in partner.holding
        }
        shown = tuple(columns[name] for name in dict.fromkeys(partner.columns))
        return Slice(partner.name, replace(shape, columns=shown), where, holding, {})

    return {partner.name: define(partner) for partner in named.job.partners}


def check_values(dataset: Dataset, part: Slice) -> list[str]:
    """Refuse a value that its column cannot hold. Return warnings on those that no line has."""
    warnings = []
    for name, fields in _comparisons(dataset, part).items():
        place = f'In the `where` of "{part.partner}", the column "{name}"'
        try:
            with dataset.connection.transaction():
                dataset.execute("slice.check_values", **fields)
        except psycopg.DataError as error:
            raise InputError(
                f"{place} cannot hold a value: {error.diag.message_primary}."
            ) from None
        if found := [f'"{v}"' for v in sorted(part.where[name]) if not _occurs(dataset, fields, v)]:
            warnings.append(f"{place} never has {', '.join(found)}. Check the spelling.")
    return warnings


def _occurs(dataset: Dataset, fields: dict[str, Composable], value: str) -> bool:
    condition = dataset.compose("slice.has_value", **fields | {"allowed": private_list([value])})
    lines = dataset.compose("audit.source_lines")
    return bool(dataset.row("slice.has_line", upcoming=lines, conditions=condition)[0])


def where(dataset: Dataset, part: Slice) -> list[Composable]:
    comparisons = _comparisons(dataset, part).values()
    return [dataset.compose("slice.has_value", **fields) for fields in comparisons]


def rows_of(dataset: Dataset, part: Slice, release: Composable, on_sale: set[str]) -> Composable:
    """`release` has whole transactions, in the data set's shape."""
    conditions = where(dataset, part)
    if part.holding:
        allowed = private_list(part.items & on_sale)
        conditions.append(dataset.compose("slice.is_holding", upcoming=release, allowed=allowed))
    has_fewer_rows = dataset.shape.columns and not part.shape.columns
    return dataset.sliced(part).compose(
        "slice.rows" if has_fewer_rows else "slice.lines",
        upcoming=release,
        conditions=SQL(" AND ").join(conditions or [SQL("true")]),
    )


def private_list(values: Iterable[str]) -> Composable:
    return Private("[[partners]]", Literal(sorted(values)))


def _comparisons(dataset: Dataset, part: Slice) -> dict[str, dict[str, Composable]]:
    stored = {column.name: (name, column) for name, column in dataset.shape.stored}
    return {name: _fields(dataset, *stored[name], values) for name, values in part.where.items()}


def _fields(
    dataset: Dataset, stored: Identifier, column: Column, values: Iterable[str]
) -> dict[str, Composable]:
    kind, allowed = SQL(column.base_type), private_list(values)
    return {"column": stored, "equals": dataset.equals(column), "allowed": allowed, "type": kind}
