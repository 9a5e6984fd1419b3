"""The rules in the output of Weka's Apriori and FPGrowth."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pgveil.files.booleans import boolean
from pgveil.files.faults import fault
from pgveil.files.rules.sides import COMMENT, Entry

_RULE = re.compile(r"\s*\d+\. (?=[^=]+=[^=>])((?>.+? ==> ))(.+ \d+) +<?(?:conf|acc):\(")
_HEADING = re.compile(r"Best rules found|FPGrowth found")
_ITEM = re.compile(r"([^=]+)=(\S+)(?: +|$)")


def is_weka(lines: Sequence[str]) -> bool:
    return any(map(_RULE.match, lines))


def weka_entries(path: Path, lines: Sequence[str], attributes: bool) -> Iterator[Entry]:
    top = next((number for number, line in enumerate(lines, 1) if _HEADING.match(line)), 0)
    for number, line in enumerate(lines, 1):
        if rule := _RULE.match(line):
            yield number, [_items(side.removesuffix(" ==> "), attributes) for side in rule.groups()]
        elif number > top and line.strip() and not (line.startswith("===") or COMMENT.match(line)):
            raise fault(path, "this line is not one of Weka's rules. Remove it.", number)


def _items(side: str, attributes: bool) -> list[str]:
    """`tea=t` is the item tea. A side ends with its count, and FPGrowth puts it in brackets."""
    side = side.rpartition(" ")[0]
    if side.startswith("["):
        pairs = [item.rpartition("=")[::2] for item in side[1:-2].split(", ")]
    else:
        pairs = _ITEM.findall(side)
    return [name if boolean(v) and not attributes else f"{name}={v}" for name, v in pairs]
