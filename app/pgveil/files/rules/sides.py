"""An entry of a rule file: the two sides of a rule, or an itemset as a single side."""

import re
from collections.abc import Sequence

from pgveil.files.formats.delimited import split_lines
from pgveil.files.itemsets import parse_itemset
from pgveil.files.rows import filled

Sides = list[list[str]]
Entry = tuple[int, Sides] | tuple[int, Sides, str]
"""A line, or in JSON a position, and its sides. From `pgveil mine --by`, also that column."""

ARROW = re.compile(r"(?<!\s)\s++(?:==>|=>|->|→)\s+|(?<=\})\s*=>\s*(?=\{)|==>")
COMMENT = re.compile(r"\s*(#+(\s|$)|@ITEM=|@CONVERTED_FROM|sep=.$)")


def bracketed_sides(cells: Sequence[str]) -> Sides | None:
    sides = []
    for cell in cells:
        # Within quotes an arrow is part of an item, and arules quotes none.
        for side in ARROW.split(cell) if cell.lstrip().startswith("{") else [cell]:
            if (found := parse_itemset(side)) is None:
                return None
            sides.append(found)
    return sides


def plain_sides(text: str, separator: str) -> Sides:
    return [
        [item for row in split_lines(side.splitlines(), separator) for item in filled(row)]
        for side in ARROW.split(text)
    ]
