"""A release beside its source, with all that it shows of each transaction, as arrays."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from psycopg.sql import SQL, Composable, Identifier

from pgveil.auditing.details import Details
from pgveil.database.statements import listed
from pgveil.dataset.baskets import fetch_columns
from pgveil.dataset.cuts import cut_columns, survey_columns
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import Items
from pgveil.guarantees.revealing_columns import find_revealing_columns
from pgveil.mining.arrays import Numbers, joined
from pgveil.mining.baskets import BasketBuilder, Baskets

_QUANTITY = re.compile(r"quant|qty|units|pieces|menge|anzahl|cantidad|aantal", re.IGNORECASE)
_SAMPLE = 20_000  # lines


@dataclass(frozen=True)
class AuditInputs:
    source: Baskets
    release: Baskets
    names: list[str]
    details: Details


def read_audit_inputs(
    dataset: Dataset, items: Items, rows: Composable, source: Composable, *, has_ledger: bool
) -> AuditInputs:
    """`rows` has the key, the item and the released columns; `source` has keys and item ids."""
    constant, quantities = _survey(dataset, rows)
    values = (dataset.compose("fragment.least_text", column=c) for c in constant.values())
    negative = [dataset.compose("audit.is_negative", column=column) for column in quantities]
    ages = dataset.compose("audit.ages") if has_ledger else dataset.compose("audit.no_ages")
    fields = {
        "upcoming": rows,
        "rows": source,
        "key_table": ages,
        "columns": listed(values),
        "conditions": SQL(" OR ").join(negative) if negative else SQL("false"),
    }
    gatherer = _Gatherer(items, list(constant))
    for columns in fetch_columns(dataset, "audit.transactions", **fields):
        gatherer.add(columns)
    inputs = gatherer.inputs()
    revealing = _revealing_columns(dataset, rows, inputs) if dataset.shape.columns else {}
    return replace(inputs, details=replace(inputs.details, revealing=revealing))


def _revealing_columns(dataset: Dataset, rows: Composable, inputs: AuditInputs) -> dict[str, str]:
    """Judged by the transactions that have lost no row."""
    lines = dataset.execute("audit.first_lines", {"lines": _SAMPLE}, upcoming=rows).fetchall()
    is_whole = (inputs.source.sizes == inputs.release.sizes)[inputs.release.is_visible]
    whole = [line for line in lines if is_whole[line[0] - 1]]
    return dict(find_revealing_columns([column.name for column in dataset.shape.columns], whole))


def _survey(dataset: Dataset, rows: Composable) -> tuple[dict[str, Identifier], list[Identifier]]:
    """The columns that describe a whole transaction, and those that may be a line's quantity."""
    survey = survey_columns(dataset, rows)
    constant = {column.name: stored for stored, column in cut_columns(dataset, survey)}
    named, unnamed = [], []
    for column, (is_constant, is_positive) in survey.items():
        if is_positive and _QUANTITY.search(column.name):
            named.append(column.stored_as)
        elif is_positive and not is_constant:
            unnamed.append(column.stored_as)
    return constant, named or unnamed


class _ItemNumbers(dict[bytes, int]):
    """A number for each name as it is met. The spellings of a restrictive item share one."""

    def __init__(self, items: Items) -> None:
        self._named = items.named
        self._restrictive = {items.named.identity(name): name for name in items.members}
        self.names = {name: number for number, name in enumerate(items.members)}

    def __missing__(self, packed: bytes) -> int:
        name = packed.decode()
        name = self._restrictive.get(self._named.identity(name), name)
        self[packed] = self.names.setdefault(name, len(self.names))
        return self[packed]

    def of(self, names: Iterable[bytes]) -> Numbers:
        return np.fromiter(map(self.__getitem__, names), np.int32)


class _Gatherer:
    """Takes the columns of `audit.transactions`."""

    def __init__(self, items: Items, columns: list[str]) -> None:
        self._numbers = _ItemNumbers(items)
        self._by_id = self._numbers.of(map(str.encode, items.ids))
        self._source, self._release, self._returns = (
            BasketBuilder(),
            BasketBuilder(),
            BasketBuilder(),
        )
        self._nights: list[Numbers] = []
        self._columns: dict[str, list[str | None]] = {name: [] for name in columns}
        self._texts: dict[str | None, str | None] = {}  # so that equal values share their memory

    def add(self, columns: Iterable[tuple[Any, ...]]) -> None:
        ids, released, returned, nights, texts = columns
        in_source = self._by_id[np.frombuffer(b"".join(ids), ">i4")]
        self._source.add(np.fromiter(map(len, ids), np.int64) // 4, in_source)
        self._add_names(self._release, released)
        self._add_names(self._returns, list(map(_only_returned, released, returned, strict=True)))
        self._nights.append(np.array([night or 0 for night in nights], np.int32))
        for place, column in enumerate(self._columns.values()):
            values = (row[place] if row else None for row in texts)
            column.extend(self._texts.setdefault(value, value) for value in values)

    def inputs(self) -> AuditInputs:
        names = list(self._numbers.names)
        parts = self._source, self._release, self._returns
        source, release, returns = (rows.baskets(len(names)) for rows in parts)
        details = Details(self._columns, joined(self._nights), returns)
        return AuditInputs(source, release, names, details)

    def _add_names(self, rows: BasketBuilder, packed: Sequence[bytes]) -> None:
        sizes = np.fromiter((basket.count(0) for basket in packed), np.int64)
        rows.add(sizes, self._numbers.of(_unpacked(b"".join(packed))))


def _only_returned(released: bytes, returned: bytes | None) -> bytes:
    """The items of one transaction that it returns and does not also buy."""
    if returned is None:
        return b""
    bought = Counter(_unpacked(released)) - Counter(_unpacked(returned))
    return b"".join(name + b"\0" for name in _unpacked(returned) if name not in bought)


def _unpacked(names: bytes) -> list[bytes]:
    return names.split(b"\0")[:-1]
