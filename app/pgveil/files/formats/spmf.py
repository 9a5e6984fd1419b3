"""SPMF's format: numbers between spaces, with comments and `@ITEM=1=apple` lines."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pgveil.files.faults import fault
from pgveil.files.formats.text import Block, read_blocks

_NAME = re.compile(r"\s*@ITEM=(\d+)=(.*)", re.DOTALL)


def items_only(block: Block) -> Block:
    """Without comments, and without what follows the items in `1 2:9:4 5`, the utility format."""
    lines = [
        "\n" if line.lstrip().startswith(("@", "#", "%")) else line.partition(":")[0]
        for line in block.lines
    ]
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
