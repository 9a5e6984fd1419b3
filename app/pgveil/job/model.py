"""The tables and keys of a job file."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    model_validator,
)

from pgveil import limits
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.job.groups import Group, Products, parse_group
from pgveil.job.partners import Partner, Release
from pgveil.job.source import Section, Source
from pgveil.job.thresholds import exact, parse_below, parse_percentage, parse_threshold
from pgveil.job.values import Item, Many, ViewName
from pgveil.policy import Chance, Threshold


def _sensitivity(value: object) -> Fraction:
    if not isinstance(value, int | Decimal) or not Decimal(value).is_finite() or value < 0:
        raise ValueError("must be true, false or a number from 0 up")
    return exact(Decimal(value))


def _few(items: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(items)) > limits.PATTERN_LENGTH:
        raise ValueError(f"has more items than the limit of {limits.PATTERN_LENGTH}")
    return items


def _pattern(value: object) -> object:
    if isinstance(value, list):
        return {"items": value}
    if not isinstance(value, dict):
        raise ValueError('must be a list of items, as in patterns = [["beer", "diapers"]]')
    return value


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


class Job(Section):
    name: ViewName
    database: str | None = Field(default=None, repr=False)
    source: Source
    products: Products | None = None
    groups: dict[Item, Annotated[Group, PlainValidator(parse_group)]] = Field(
        default={}, repr=False
    )
    hide: Hide | None = Field(default=None, repr=False)
    sensitivity: dict[str, Annotated[Fraction, PlainValidator(_sensitivity)]] = Field(
        default={}, repr=False
    )
    mining: Mining = Field(default_factory=Mining)
    given_release: Release | None = Field(default=None, alias="release")
    partners: Many[Partner] = Field(default=(), min_length=1, max_length=limits.PARTNERS)

    @property
    def release(self) -> Release:
        """With partners, all that any of them gets or is chosen by."""
        if self.given_release:
            return self.given_release
        own = {name.lower() for name in self.source.named_columns}
        columns = [name for one in self.partners for name in one.columns]
        columns += [name for one in self.partners for name in one.where if name.lower() not in own]
        return Release(
            grant=tuple(dict.fromkeys(role for one in self.partners for role in one.grant)),
            columns=tuple(dict.fromkeys(columns)),
            may_read=tuple(dict.fromkeys(name for one in self.partners for name in one.may_read)),
        )

    @property
    def audiences(self) -> dict[str, Release]:
        """By the name of each view."""
        return {one.name: one for one in self.partners} or {self.name: self.release}

    @model_validator(mode="after")
    def _one_kind_of_audience(self) -> Self:
        if self.partners and self.given_release:
            raise ValueError(
                "has both [release] and [[partners]]. Make [release] one more partner, with a name."
            )
        if len(self.audiences) < len(self.partners):
            raise ValueError("has two partners of one name. Each needs a view of its own.")
        return self
