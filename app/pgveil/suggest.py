"""Help with misspelt names, and with the wording of messages."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_LISTED = 10
_WHOLE = re.compile(r"(-?\d+)\.0+")


def fold(name: str) -> str:
    """A name without its case, spacing, invisible characters and choice of Unicode form.

    Nor does it keep the ".0" that a data frame gives to a whole number.
    """
    text = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    if "." in text and (whole := _WHOLE.fullmatch(text)):
        return whole[1]
    if text.isascii():
        return text
    visible = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    return unicodedata.normalize("NFKC", visible)


def nearest(name: str, known: Iterable[str], cutoff: float = 0.5) -> str:
    """A sentence that offers the closest known name; empty if none is close."""
    spellings = {fold(other): other for other in known}
    close = difflib.get_close_matches(fold(name), spellings, n=1, cutoff=cutoff)
    return f'Did you mean "{spellings[close[0]]}"?' if close else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(texts: Iterable[str], separator: str = ", ") -> str:
    """The first few of what may be thousands."""
    every = list(texts)
    more = f" and {len(every) - _LISTED:,} more" if len(every) > _LISTED else ""
    return separator.join(every[:_LISTED]) + more
