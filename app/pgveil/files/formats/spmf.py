"""SPMF's format: numbers between spaces, with comments and `@ITEM=1=apple` lines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pgveil.files.faults import fault
from pgveil.files.formats.text import Block, read_blocks

_NAME = re.compile(r"\s*@ITEM=(\d+)=(.*)", re.DOTALL)
_COMMENT = re.compile(r"[#%]+(\s|$)|@[A-Z_]+(=|$)")
_NUMBERS = re.compile(r"[\d ]+")


def is_spmf(lines: Sequence[str]) -> bool:
    """Only then do `#`, `%` and `@` start a comment: elsewhere they may start an item."""
    commented = False
    for line in filter(None, map(str.strip, lines)):
        if line.startswith(("@ITEM=", "@CONVERTED_FROM")):
            return True
        if not _COMMENT.match(line):
            return commented and _NUMBERS.fullmatch(line) is not None
        commented = True
    return commented


def without_comments(block: Block) -> Block:
    lines = ["\n" if line.lstrip().startswith(("@", "#", "%")) else line for line in block.lines]
    return replace(block, lines=lines)


def read_names(path: Path, encoding: str) -> dict[str, str]:
    """Names may stand anywhere in the file, even after their first use."""
    return names_in(path, read_blocks(path, encoding))


def names_in(path: Path, blocks: Iterable[Block]) -> dict[str, str]:
    names: dict[str, str] = {}
    for block in blocks:
        for line, found in enumerate(map(_NAME.match, block.lines), block.first):
            if found and names.setdefault(found[1], found[2].strip()) != found[2].strip():
                raise fault(path, "an @ITEM number gets a second name. Remove one.", line)
    return names
