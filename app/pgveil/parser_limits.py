"""Measures TOML or JSON before it is parsed.

The parsers have no limits of their own: they recurse without end, and spend time or memory out of
all proportion on a long number or a long dotted key.
"""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from pgveil import limits
from pgveil.errors import InputError

# A string that is never closed still matches, so that no part of the text is scanned twice.
_TOKEN = re.compile(
    r"""
      (?P<open> [\[{] )
    | (?P<close> [\]}] )
    | (?P<dot> \. )
    | (?P<equals> = )
    | (?P<word> [^\s\[\]{}.,:="'\#]++ )
    | (?P<string>
          "{3} (?: [^"\\]++ | \\. | "(?!"") )*+ "{0,5}
        | '{3} (?: [^']++ | '(?!'') )*+ '{0,5}
        | " (?: [^"\\\n]++ | \\. )*+ "?
        | ' [^'\n]*+ '?
      )
    | \# [^\n]*+
    """,
    re.VERBOSE | re.DOTALL,
)
_LONGEST = {"word": limits.ITEM_LENGTH, "string": limits.STRING_LENGTH}
_NAMES = {"word": "a number or a key", "string": "a text in quotes"}


@dataclass(slots=True)
class _Tally:
    values: int = 0
    keys: int = 0
    depth: int = 0
    dots: int = 0  # in the key that is being read
    last: str | None = None

    def add(self, kind: str | None) -> None:
        if kind in _LONGEST or kind == "open":
            self.values += 1
            self.dots = self.dots if self.last == "dot" else 0
        if kind == "open":
            self.keys += self.depth == 0 and self.last != "equals"  # a heading
            self.depth += 1
        elif kind == "close":
            self.depth -= 1
        elif kind == "dot":
            self.keys += 1
            self.dots += 1
        elif kind == "equals":
            self.keys += 1
        self.last = kind


def check_parser_limits(path: Path, text: str, *, values: int, keys: float = math.inf) -> None:
    tally = _Tally()
    for token in _TOKEN.finditer(text):
        tally.add(kind := token.lastgroup)
        if tally.values > values:
            problem = f"this is over the limit of {values:,} keys and values. List fewer."
        elif tally.keys > keys:
            problem = f"this is over the limit of {keys:,} keys and headings. List fewer."
        elif tally.depth + tally.dots > limits.NESTING:
            problem = f"this is nested deeper than the limit of {limits.NESTING}. Correct it."
        elif kind in _LONGEST and token.end() - token.start() > _LONGEST[kind]:
            problem = (
                f"{_NAMES[kind]} is over the limit of {_LONGEST[kind]:,} characters. Shorten it."
            )
        else:
            continue
        line = text.count("\n", 0, token.start()) + 1
        raise InputError(f"{path}, line {line}: {problem}")
