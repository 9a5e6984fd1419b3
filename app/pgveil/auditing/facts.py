"""What a release hands over and what it withholds, in the terms of whoever signs for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Withheld:
    """So much of the source's whole. A sum is None where one of its values is no number."""

    part: Decimal | None
    whole: Decimal | None

    @property
    def share(self) -> float | None:
        """None too where returns outweigh sales."""
        if self.part is None or not self.whole or not 0 <= self.part <= self.whole:
            return None
        return float(self.part / self.whole)


@dataclass(frozen=True)
class Undercount:
    lines: Withheld
    units: Withheld | None  # None if no released column gives them
    money: Withheld | None


@dataclass(frozen=True)
class DateSpan:
    column: str
    first: str
    last: str


@dataclass(frozen=True)
class Recipient:
    view: str
    readers: tuple[str, ...]
    columns: tuple[str, ...]  # all of the view's
    where: Mapping[str, Sequence[str]]
    holding: tuple[str, ...]


@dataclass(frozen=True)
class Facts:
    recipients: tuple[Recipient, ...]
    dates: tuple[DateSpan, ...]
    units_from: str | None  # such as: quantity
    money_from: str | None  # such as: quantity x price
    released_lines: int
    total: Undercount
    products: dict[str, Undercount]  # those that lose lines, the largest share first
    groups: dict[str, Undercount]  # the same for the patterns' groups
