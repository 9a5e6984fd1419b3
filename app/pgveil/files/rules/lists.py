"""A pattern or rule a line, as miners print them or people list them."""

import re
from collections.abc import Iterator
from pathlib import Path

from pgveil.files.faults import fault
from pgveil.files.marks import MARKS, commonest_mark, outside_quotes
from pgveil.files.rules.sides import ARROW, COMMENT, Entry, Sides, bracketed_sides, plain_sides

_OPEN_QUOTE = re.compile(f'(?<![^{MARKS} ])"(?!")')
_SPMF_MEASURES = re.compile(r"\s#[A-Z][A-Z_-]*:.*", re.DOTALL)
_PRINTED = re.compile(
    r'(?:\[\d+\]|"?\d++"?)?[^\w{]*+((?>\{.*?\}\s*[=-]>\s*\{).*\})[^{}]*+', re.DOTALL
)
_NOT_MARKS = re.compile(f"[^{MARKS}]+")
_BETWEEN_RULES = re.compile(r"(?<=\}), (?=\{)")


def line_entries(path: Path, lines: list[str], names: dict[str, str]) -> Iterator[Entry]:
    # One separator holds for the file, so that "whole milk" stays whole beside "tea,lemon".
    marks = (_NOT_MARKS.sub("", outside_quotes(text)) for _, text in _texts(lines))
    separator = commonest_mark("".join(marks)) or " "
    for number, text in _texts(lines):
        sides = _line_sides(text, separator)
        if sides is None:
            raise fault(path, "a bracket or a quote is not closed. Close it.", number)
        yield number, [[names.get(item, item) for item in side] for side in sides]


def _texts(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if line.strip(f'{MARKS} "\r\n') and not COMMENT.match(line):
            text = _SPMF_MEASURES.sub("", line).strip()
            is_list = (
                text.startswith("[{") and "} -> {" in text
            )  # efficient-apriori's, printed whole
            for part in _BETWEEN_RULES.split(text) if is_list else [text]:
                yield number, part


def _line_sides(text: str, separator: str) -> Sides | None:
    if printed := _PRINTED.fullmatch(text):
        return bracketed_sides([printed[1]])
    for sides in ([text], ARROW.split(text)):
        if (found := bracketed_sides(sides)) is not None:
            return found
    if text.startswith("frozenset(") or _OPEN_QUOTE.search(outside_quotes(text)):
        return None
    return plain_sides(text, separator)
