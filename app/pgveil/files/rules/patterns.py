"""The patterns in a rule file, whatever its form."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pgveil import limits
from pgveil.files.faults import fault
from pgveil.files.formats import spmf
from pgveil.files.formats.delimited import Dialect, read_chunks, split_lines
from pgveil.files.formats.text import Block, count_line_ends, read_blocks, read_text
from pgveil.files.formats.workbook import is_workbook
from pgveil.files.header import TITLE_ROWS
from pgveil.files.itemsets import json_items
from pgveil.files.rules.lists import line_entries
from pgveil.files.rules.sides import Entry
from pgveil.files.rules.tables import is_table, table_entries
from pgveil.files.rules.weka import is_weka, weka_entries
from pgveil.files.rules.workbooks import workbook_entries
from pgveil.parser_limits import check_parser_limits

_JSON = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*+"\s*:')
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")  # an escape can spell these
_KEY = "hide.encoding"


@dataclass(frozen=True)
class RuleFile:
    patterns: list[tuple[int, tuple[str, ...]]]  # each after its line, or in JSON its position
    skipped: list[int]  # the lines of rules with an empty side, which relate no items
    by: dict[int, str]  # for a line, the product column whose values are its items


def read_rules(path: Path, encoding: str = "utf-8", *, attributes: bool = False) -> RuleFile:
    """Each itemset is a pattern, and so are the sides of each rule together.

    `attributes` says that the source's items are `name=value`, even where the value means yes.
    """
    found = RuleFile([], [], {})
    count = 0
    for line, sides, *by in _entries(path, encoding, attributes):
        if any(sides) and not all(sides):
            found.skipped.append(line)
            continue
        pattern = tuple(dict.fromkeys(map(sys.intern, chain(*sides))))
        found.patterns.append((line, pattern))
        found.by.update(zip([line], by, strict=False))
        count += sum(map(len, sides))
        if problem := _pattern_problem(pattern) or _count_problem(len(found.patterns), count):
            raise fault(path, problem, line)
    if found.skipped and not found.patterns:
        raise fault(path, "every rule has an empty side. Mine rules of two items or more.")
    if not found.patterns:
        raise fault(path, "the file holds no pattern. Check that it was written in full.")
    return found


def _pattern_problem(pattern: tuple[str, ...]) -> str | None:
    if not pattern or not all(pattern):
        return "this pattern lacks an item. Complete it or remove it."
    if len(pattern) > limits.PATTERN_LENGTH:
        return f"this pattern is over the limit of {limits.PATTERN_LENGTH} items. Hide a part."
    if max(map(len, pattern)) > limits.ITEM_LENGTH:
        return f"an item is over the limit of {limits.ITEM_LENGTH} characters. Correct it."
    if _NOT_TEXT.search("".join(pattern)):
        return "an item holds a NUL character or half of a surrogate pair. Correct it."
    return None


def _count_problem(patterns: int, items: int) -> str | None:
    if patterns > limits.PATTERN_COUNT:
        return f"this is over the limit of {limits.PATTERN_COUNT:,} patterns. List fewer."
    if items > limits.RULE_FILE_VALUES:
        return f"this is over the limit of {limits.RULE_FILE_VALUES:,} items in all. List fewer."
    return None


def _entries(path: Path, encoding: str, attributes: bool) -> Iterator[Entry]:
    if is_workbook(path):
        return workbook_entries(path, attributes)
    text = read_text(path, encoding, _KEY, limits.RULE_FILE_LENGTH)
    if _JSON.match(text):
        return _json_entries(path, text)
    if count_line_ends(text) > limits.RULE_FILE_LINES:
        raise fault(
            path, f"this is over the limit of {limits.RULE_FILE_LINES:,} lines. List fewer."
        )
    del text
    blocks = [_check_lines(path, block) for block in read_blocks(path, encoding, _KEY)]
    lines = [line for block in blocks for line in block.lines]
    if is_weka(lines):
        return weka_entries(path, lines, attributes)
    for separator in ",;\t ":
        if is_table(split_lines(lines[:TITLE_ROWS], separator)):
            chunks = read_chunks(path, blocks, Dialect(separator), limits.RULE_LINE_LENGTH)
            return table_entries(chunks, separator)
    return line_entries(path, lines, spmf.names_in(path, blocks))


def _check_lines(path: Path, block: Block) -> Block:
    for number, line in enumerate(block.lines, block.first):
        if len(line) > limits.RULE_LINE_LENGTH:
            raise fault(
                path,
                f"a line is over the limit of {limits.RULE_LINE_LENGTH:,} characters. "
                "Write one pattern a line.",
                number,
            )
    return block


def _json_entries(path: Path, text: str) -> Iterator[Entry]:
    check_parser_limits(path, text, values=limits.RULE_FILE_VALUES)
    try:
        document = json.loads(text)
        entries = [[json_items(entry["items"])] for entry in document.get("itemsets", ())]
        entries += [
            [json_items(entry["if"]), json_items(entry["then"])]
            for entry in document.get("rules", ())
        ]
    except json.JSONDecodeError as error:
        raise fault(path, f"this is not JSON ({error.msg}). Mend it.", error.lineno) from None
    except KeyError, TypeError, ValueError:
        raise fault(
            path,
            'JSON needs "itemsets", each with a list "items", or "rules", each with lists "if" '
            'and "then". `pgveil mine --json` writes both forms.',
        ) from None
    by = document.get("by")
    numbered = enumerate(entries, 1)
    return ((*entry, by) for entry in numbered) if isinstance(by, str) else numbered
