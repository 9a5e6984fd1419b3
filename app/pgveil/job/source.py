"""The [source] table of a job file."""

import glob
import io
import os
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pgveil.errors import InputError
from pgveil.job.durations import parse_duration, parse_lookback
from pgveil.job.thresholds import parse_percentage

Layout = Literal["baskets", "lines", "onehot", "attributes"]
Format = Literal["text", "spmf", "arff"]
Quoting = Literal["csv", "backslash", "none", "loose"]

LAYOUT_NAMES = {
    "baskets": "a basket a row",
    "lines": "order lines",
    "onehot": "a one-hot matrix",
    "attributes": "a table of attributes",
}
BRACKETS = "[]"  # as item_separator: each basket is a list between brackets

FILE_KEYS = (
    *("format", "encoding", "sheet", "skip", "separator", "quoting", "null", "header", "layout"),
    *("row_numbers", "ignore_columns", "item_separator"),
)


def _names(value: object) -> object:
    """One name stands for a list of one, and an integer for its decimal spelling."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(name) if type(name) is int else name for name in values]


def _share(value: object) -> Fraction:
    return Fraction(0) if value == "0%" else parse_percentage(value)


Names = Annotated[tuple[str, ...], BeforeValidator(_names)]


class Section(BaseModel):
    """A table of the job file. A key that it does not know is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Source(Section):
    """Where a key of a file is None, the job's first load settles it."""

    file: Path | None = None
    table: str | None = None
    query: str | None = None
    transaction: Names = ()
    item: str | None = None
    layout: Layout | None = None
    format: Format | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    quoting: Quoting | None = None
    null: Names | None = None
    item_separator: str | None = None
    row_numbers: bool | None = Field(default=None, strict=True)
    ignore_columns: tuple[Annotated[int, Field(ge=1, strict=True)], ...] = ()
    header: Names = ()
    skip: int = Field(default=0, ge=0, strict=True)
    sheet: str | None = None
    ignore: Names = ()
    stable_keys: bool = Field(default=False, strict=True)
    may_lose: Annotated[Fraction, PlainValidator(_share)] = Field(
        default=Fraction(1, 4), exclude=True
    )
    database: str | None = Field(default=None, repr=False, exclude=True)
    changed: str | None = None
    lookback: Annotated[timedelta | Decimal, PlainValidator(parse_lookback)] | None = Field(
        default=None, exclude=True
    )
    full_every: Annotated[timedelta, PlainValidator(parse_duration)] = Field(
        default=timedelta(days=7), exclude=True
    )

    def is_due(self, last: datetime | None) -> bool:
        """For a full comparison. A scheduled run may start a little earlier than the last did."""
        return last is None or datetime.now(UTC) - last >= self.full_every * 0.95

    @property
    def path(self) -> Path:
        assert self.file is not None
        return self.file

    @property
    def is_folder(self) -> bool:
        """Whether `file` stands for several, as "orders/*.csv" does."""
        return any(mark in self.path.name for mark in "*?[") and not os.path.lexists(self.path)

    def paths(self) -> list[Path]:
        """By name. Hidden files, which programs write before they rename them, are left out."""
        if not self.is_folder:
            return [self.path]
        found = glob.glob(self.path.name, root_dir=self.path.parent)  # noqa: PTH207
        if not found:
            raise InputError(f"No file matches {self.path}. Check source.file.")
        return [self.path.with_name(name) for name in sorted(found)]

    @property
    def resolved_layout(self) -> Layout:
        return self.layout or ("baskets" if self.item is None else "lines")

    @property
    def named_columns(self) -> tuple[str, ...]:
        return self.transaction if self.item is None else (*self.transaction, self.item)

    def with_keys(self, **keys: object) -> Source:
        return self.model_copy(update=keys)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise ValueError(
                f'"{name}" is not a text encoding. Use one such as "utf-8", "cp1252" or "utf-16".'
            ) from None
        return name

    @field_validator("separator", "item_separator")
    @classmethod
    def _one_character(cls, mark: str | None, info: ValidationInfo) -> str | None:
        if mark in ("", BRACKETS) and info.field_name == "item_separator":
            return mark
        mark = "\t" if mark == r"\t" else mark  # TOML keeps the backslash between single quotes
        if mark is not None and (len(mark) != 1 or mark in '"\r\n\0'):
            raise ValueError(r'A separator is one character, such as ",", ";", " " or "\t".')
        return mark

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        check_one_origin(self.file, self.table, self.query)
        return self

    @model_validator(mode="after")
    def _distinct_columns(self) -> Self:
        names = self.named_columns
        if not all(map(str.strip, names)):
            raise ValueError("A column name in transaction or item is empty.")
        if len(set(names)) < len(names):
            raise ValueError("transaction and item name the same column twice.")
        return self

    @model_validator(mode="after")
    def _keys_fit_the_database(self) -> Self:
        if self.lookback is not None and self.changed is None:
            raise ValueError("lookback needs changed, the column that it looks back in.")
        if self.file is not None:
            if self.database is not None or self.changed is not None:
                raise ValueError("database and changed apply only to a table or a query.")
            return self
        if not self.transaction or self.item is None:
            raise ValueError("A table or query needs both transaction and item: name its columns.")
        for key in FILE_KEYS:
            if getattr(self, key) != Source.model_fields[key].default:
                raise ValueError(f"{key} applies only to a file. Remove it.")
        return self

    @model_validator(mode="after")
    def _keys_fit_the_layout(self) -> Self:
        layout = self.resolved_layout
        if layout == "lines" and (not self.transaction or self.item is None):
            raise ValueError("Order lines need both transaction and item: name their columns.")
        if layout == "onehot" and self.item is not None:
            raise ValueError("A one-hot matrix has a column for each item. Remove item.")
        if layout == "attributes" and self.item is not None:
            raise ValueError("In a table of attributes, each cell is an item. Remove item.")
        if layout != "baskets" and self.item_separator is not None:
            raise ValueError('item_separator applies only to baskets. Set layout = "baskets".')
        if self.ignore_columns and (layout != "baskets" or self.item is not None):
            raise ValueError("ignore_columns applies only to baskets that fill a row. Remove it.")
        if self.row_numbers and self.named_columns:
            raise ValueError("With row_numbers, they are the key. Remove transaction and item.")
        if self.header and layout == "baskets" and not self.named_columns:
            raise ValueError("header names the columns of a file. Say which is the transaction.")
        return self


def check_one_origin(file: Path | None, table: str | None, query: str | None) -> None:
    if [file, table, query].count(None) != 2:
        raise ValueError("Give exactly one of file, table and query.")
    if not file and not (table or query or "").strip():
        raise ValueError("The table or query is empty.")
