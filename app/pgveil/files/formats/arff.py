"""Weka's ARFF format, dense or sparse, as rows of cells under a row of attribute names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pgveil.files.booleans import boolean
from pgveil.files.faults import fault
from pgveil.files.formats.text import Block
from pgveil.files.rows import Chunk, Row

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ESCAPE = re.compile(r"\\(.)")


@dataclass
class _Attributes:
    names: list[str] = field(default_factory=list)
    firsts: list[str] = field(default_factory=list)  # what a sparse row means by leaving one out

    def add(self, name: str, kind: str) -> None:
        tokens = _tokens(kind)
        self.names.append(_value(name))
        self.firsts.append(_value(tokens[1]) if tokens[:1] == ["{"] and tokens[1:] else "0")

    def row(self, tokens: list[str]) -> Row:
        """Raises ValueError if the tokens do not fit."""
        if tokens[0] == "{":
            return self._sparse(tokens[1 : tokens.index("}")])
        values = tokens[: tokens.index("{")] if "{" in tokens else tokens  # a weight may follow
        if len(values) != len(self.names):
            raise ValueError
        return list(map(_value, values))

    def _sparse(self, tokens: list[str]) -> Row:
        given = dict(zip(map(int, tokens[::2]), map(_value, tokens[1::2]), strict=True))
        if not all(0 <= number < len(self.names) for number in given):
            raise ValueError
        # Weka leaves out an attribute's first value, even where that is `t`, and lists the items
        # that are missing. People list the items that are held.
        lists_missing = any(boolean(self.firsts[n]) and not boolean(given[n]) for n in given)
        row = ["" if boolean(first) and not lists_missing else first for first in self.firsts]
        for number, value in given.items():
            row[number] = value
        return row


def read_chunks(path: Path, blocks: Iterable[Block]) -> Iterator[Chunk]:
    attributes, in_data = _Attributes(), False
    for block in blocks:
        rows: dict[int, Row] = {}
        for number, line in enumerate(map(str.strip, block.lines), block.first):
            if in_data and (tokens := _tokens(line)):
                try:
                    rows[number] = attributes.row(tokens)
                except ValueError:
                    count = len(attributes.names)
                    message = f"this row does not fit the {count} @attribute lines. Correct it."
                    raise fault(path, message, number) from None
            elif found := _ATTRIBUTE.match(line):
                attributes.add(*found.groups())
            elif line.lower().startswith("@data"):
                rows[number], in_data = attributes.names, True
        yield Chunk(path, list(rows.values()), list(rows), block.progress).without_blanks()
    if not in_data:
        raise fault(path, "an ARFF file needs a line @data. Check that it was written in full.")


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != "%"]


def _value(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return _ESCAPE.sub(r"\1", token[1:-1])
    return "" if token == "?" else token
