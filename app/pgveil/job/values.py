"""The kinds of value that several tables of a job file take."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, FailFast, PlainValidator

from pgveil import limits

Where = dict[str, tuple[str, ...]]
"""For each column, the values that it may have. All the columns must match."""


def parse_item(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("must be text in quotes, or a whole number")
    text = str(value)
    if not text.strip() or "\0" in text:
        raise ValueError("is blank or holds a NUL character")
    if len(text) > limits.ITEM_LENGTH:
        raise ValueError(f"is longer than the limit of {limits.ITEM_LENGTH} characters")
    return text


def parse_where(value: object) -> Where:
    if not isinstance(value, dict) or not value or not all(map(str.strip, value)):
        raise ValueError('must give columns and their values, as in { category = "beer" }')
    lists = {column: one if isinstance(one, list) else [one] for column, one in value.items()}
    if not all(lists.values()):
        raise ValueError("has an empty list of values, which nothing could match")
    return {column: tuple(sorted(set(map(_cell, values)))) for column, values in lists.items()}


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    try:
        return parse_item(str(value) if isinstance(value, Decimal | date) else value)
    except ValueError as error:
        raise ValueError(f"has a value that {error}") from None


def _identifier(name: str) -> str:
    if not 0 < len(name.encode()) <= 63 or not name.isprintable():
        raise ValueError("must be 1 to 63 bytes of printable text, as PostgreSQL's names are")
    return name


# Only one error is reported, and each takes memory.
type Many[T] = Annotated[tuple[T, ...], FailFast()]
Item = Annotated[str, PlainValidator(parse_item)]
ViewName = Annotated[str, AfterValidator(_identifier)]
