"""The characters that people put between items."""

import re

MARKS = "\t;,|"  # of two that are equally common in a line, the earlier is the separator
MARK = re.compile(f"[{MARKS}]")

_JOINT = re.compile(rf"[{MARKS}\n]|(?<=\d) +(?=\d)")
_JOINT_OR_SPACE = re.compile(rf"[{MARKS}\n ]")
_QUOTED = re.compile(f'(?<![^{MARKS} ])"(?:[^"]|"")*+"')


def outside_quotes(line: str) -> str:
    return _QUOTED.sub('""', line).strip()


def joint(spaces: bool) -> re.Pattern[str]:
    """What may stand between two items. `spaces` lets them separate words."""
    return _JOINT_OR_SPACE if spaces else _JOINT


def pieces(cell: str, spaces: bool) -> set[str]:
    """The items that a cell would hold if it were a basket."""
    return set(map(str.strip, joint(spaces).split(cell))) - {""}


def commonest_mark(text: str) -> str | None:
    return max(MARKS, key=text.count) if MARK.search(text) else None
