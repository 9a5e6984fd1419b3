"""Counts, percentages and "chance", read exactly."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from pgveil import limits
from pgveil.errors import InputError
from pgveil.policy import Chance, Count, Share, Threshold


def exact(number: Decimal) -> Fraction:
    """A finite number as a fraction, which spells out every digit that an exponent stands for."""
    if number.adjusted() >= limits.DIGITS or -int(number.as_tuple().exponent) > limits.DIGITS:
        raise ValueError(f"is over the limit of {limits.DIGITS} digits on a side of the point")
    return Fraction(number)


def parse_percentage(value: object) -> Fraction:
    """A percentage above 0 and at most 100, as a fraction."""
    match = re.fullmatch(r"\s*([0-9]++\.?[0-9]*+|\.[0-9]+)\s*%\s*", str(value))
    if not match:
        raise ValueError('must be a percentage in quotes, such as "30%"')
    share = exact(Decimal(match[1])) / 100
    if not 0 < share <= 1:
        raise ValueError("must be above 0% and at most 100%")
    return share


def parse_threshold(value: object, other: str = "") -> Threshold:
    text = str(value).strip()
    if text.endswith("%"):
        return Share(parse_percentage(text))
    if re.fullmatch(r"-?[0-9]{1,18}", text):
        if int(text) < 1:
            raise ValueError("must be at least 1")
        return Count(int(text))
    if re.fullmatch(r"[0-9]*\.[0-9]+", text) and exact(number := Decimal(text)):
        raise ValueError(f"is ambiguous as {text}: write {_spellings(number)}")
    raise ValueError(f'must be {other}a count such as 40 or a percentage such as "0.1%"')


def parse_below(value: object) -> Threshold | Chance:
    return Chance() if value == "chance" else parse_threshold(value, '"chance", ')


def option[T](name: str, value: object, parse: Callable[[object], T]) -> T | None:
    """A least support, confidence or lift that a caller may have given in place of the job's."""
    try:
        return None if value is None else parse(value)
    except ValueError as error:
        raise InputError(f"The least {name} {error}.") from None


def _spellings(number: Decimal) -> str:
    shares = [number * 100, number] if number <= 1 else [number]
    percentages = " or ".join(f'"{share.normalize():f}%"' for share in shares)
    return f"{percentages} for a share of the transactions, or a whole number for a count"
