"""The tables and keys of a job file."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, FailFast, Field, PlainValidator

from pgveil import limits
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.job.source import Names, Section, Source
from pgveil.job.thresholds import exact, parse_below, parse_percentage, parse_threshold
from pgveil.policy import Chance, Threshold


def _item(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("must be text in quotes, or a whole number")
    text = str(value)
    if not text.strip() or "\0" in text:
        raise ValueError("is blank or holds a NUL character")
    if len(text) > limits.ITEM_LENGTH:
        raise ValueError(f"is longer than the limit of {limits.ITEM_LENGTH} characters")
    return text


def _sensitivity(value: object) -> Fraction:
    if not isinstance(value, int | Decimal) or not Decimal(value).is_finite() or value < 0:
        raise ValueError("must be true, false or a number from 0 up")
    return exact(Decimal(value))


def _few(items: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(items)) > limits.PATTERN_LENGTH:
        raise ValueError(f"has more items than the limit of {limits.PATTERN_LENGTH}")
    return items


def _identifier(name: str) -> str:
    if not 0 < len(name.encode()) <= 63 or not name.isprintable():
        raise ValueError("must be 1 to 63 bytes of printable text, as PostgreSQL's names are")
    return name


def _pattern(value: object) -> object:
    if isinstance(value, list):
        return {"items": value}
    if not isinstance(value, dict):
        raise ValueError('must be a list of items, as in patterns = [["beer", "diapers"]]')
    return value


T = TypeVar("T")
Many = Annotated[tuple[T, ...], FailFast()]  # only one error is reported, and each takes memory
Item = Annotated[str, PlainValidator(_item)]
Items = Annotated[Many[Item], Field(min_length=1), AfterValidator(_few)]
Below = Annotated[Threshold | Chance, PlainValidator(parse_below)]
Percentage = Annotated[Fraction, PlainValidator(parse_percentage)]


class GivenPattern(Section):
    items: Items
    below: Below | None = None


class GivenRule(Section):
    antecedent: Items = Field(alias="if")
    consequent: Items = Field(alias="then")
    below: Below | None = None
    confidence_below: Percentage | None = None


class Hide(Section):
    below: Below | None = None
    strategy: Literal[tuple(STRATEGIES)] = "scs"  # type: ignore[valid-type]
    patterns: Many[Annotated[GivenPattern, BeforeValidator(_pattern)]] = ()
    rules: Many[GivenRule] = ()
    file: Path | None = None
    encoding: str = "utf-8"
    absent: Many[Item] = ()
    same: Many[Annotated[Many[Item], Field(min_length=2)]] = ()
    variants: Literal["same", "different"] | None = None


class Mining(Section):
    min_support: Annotated[Threshold, PlainValidator(parse_threshold)] | None = None
    min_confidence: Percentage = Fraction(1, 2)


class Release(Section):
    grant: Names = ()
    columns: Names = ()
    may_read: Names = ()


class Job(Section):
    name: Annotated[str, AfterValidator(_identifier)]
    database: str | None = Field(default=None, repr=False)
    source: Source
    hide: Hide | None = Field(default=None, repr=False)
    sensitivity: dict[str, Annotated[Fraction, PlainValidator(_sensitivity)]] = Field(
        default={}, repr=False
    )
    mining: Mining = Field(default_factory=Mining)
    release: Release = Field(default_factory=Release)
