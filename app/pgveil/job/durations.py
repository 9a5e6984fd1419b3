"""Lengths of time in a job file."""

import re
from datetime import timedelta
from decimal import Decimal

_DURATION = re.compile(
    r"\s*([0-9]{1,4}(?:\.[0-9]{1,9})?)\s*(second|minute|hour|day|week)s?\s*", re.I
)


def parse_duration(value: object) -> timedelta:
    if not isinstance(value, str) or not (match := _DURATION.fullmatch(value)):
        raise ValueError(
            'must be seconds, minutes, hours, days or weeks in quotes, such as "7 days"'
        )
    return timedelta(**{f"{match[2].lower()}s": float(match[1])})


def parse_lookback(value: object) -> timedelta | Decimal:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        return parse_duration(value)
    if not Decimal(value).is_finite() or not 0 <= value < 10**18:
        raise ValueError("must be a number from 0 up, of at most 18 digits")
    return Decimal(value)
