"""Files of patterns and rules, as miners write them or as people list them."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pgveil import limits
from pgveil.files.faults import fault
from pgveil.files.formats import spmf
from pgveil.files.formats.delimited import read_chunks, split_lines
from pgveil.files.formats.text import Block, count_line_ends, read_blocks, read_text
from pgveil.files.guessing.separators import MARK, MARKS, commonest_mark, outside_quotes
from pgveil.files.header import TITLE_ROWS
from pgveil.files.itemsets import json_items, parse_itemset
from pgveil.files.rows import Row, filled
from pgveil.parser_limits import check_parser_limits

Entry = tuple[int, list[str]]

_COLUMNS = (
    ("antecedents", "consequents"),
    ("antecedent", "consequent"),
    ("antecedants", "consequents"),  # as early versions of mlxtend spell it
    ("lhs", "rhs"),
    ("if", "then"),
    ("rules",),
    ("rule",),
    ("itemsets",),
    ("itemset",),
    ("items",),
)
_MEASURES = frozenset(["support", "confidence", "lift", "count"])
_OPEN_QUOTE = re.compile(f'(?<![^{MARKS} ])"(?!")')
_JSON = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*+"\s*:')
_ARROW = re.compile(r"(?<!\s)\s++(?:==>|=>|->|→)\s+|(?<=\})\s*=>\s*(?=\{)|==>")
_SPMF_MEASURES = re.compile(r"\s#[A-Z][A-Z_-]*:.*", re.DOTALL)
_COMMENT = re.compile(r"\s*(#+(\s|$)|@ITEM=|@CONVERTED_FROM|sep=.$)")
_SIDE = re.compile(r"\{[^{}]*\}")
_PRINTED = re.compile(r'(?:\[\d+\]|"?\d++"?)?[^\w{]*+((?>\{.*?\}\s*=>\s*\{).*\})[^{}]*+', re.DOTALL)
_NOT_MARKS = re.compile(f"[^{MARKS}]+")
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")  # an escape can spell these
_KEY = "hide.encoding"


def read_patterns(path: Path, encoding: str = "utf-8") -> list[tuple[int, tuple[str, ...]]]:
    """Each pattern, or the union of each rule's sides, after its line (in JSON, its position)."""
    patterns = []
    count = 0
    for line, items in _entries(path, encoding):
        pattern = tuple(dict.fromkeys(map(sys.intern, items)))
        patterns.append((line, pattern))
        count += len(items)
        if problem := _pattern_problem(pattern) or _count_problem(len(patterns), count):
            raise fault(path, problem, line)
    if not patterns:
        raise fault(path, "the file holds no pattern. Check that it was written in full.")
    return patterns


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


def _entries(path: Path, encoding: str) -> Iterator[Entry]:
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
    for separator in ",;\t ":
        rows = split_lines(lines[:TITLE_ROWS], separator)
        if any(map(_positions, rows)) and _is_table(rows):
            return _table_entries(path, blocks, separator)
    return _line_entries(path, lines, spmf.names_in(path, blocks))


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
        entries = [json_items(entry["items"]) for entry in document.get("itemsets", ())]
        entries += [
            json_items(entry["if"]) + json_items(entry["then"])
            for entry in document.get("rules", ())
        ]
    except json.JSONDecodeError as error:
        raise fault(path, f"this is not JSON ({error.msg}). Mend it.", error.lineno) from None
    except (KeyError, TypeError, ValueError):
        raise fault(
            path,
            'JSON needs "itemsets", each with a list "items", or "rules", each with lists "if" '
            'and "then". `pgveil mine --json` writes both forms.',
        ) from None
    return enumerate(entries, 1)


def _positions(row: Row) -> list[int]:
    """The columns that hold the items, if this row is a header."""
    names = [cell.strip().casefold() for cell in row]
    for wanted in _COLUMNS:
        if all(name in names for name in wanted):
            return [names.index(name) for name in wanted]
    return []


def _is_table(rows: Sequence[Row]) -> bool:
    """Whether a row with the name of a column is a header, and no pattern with such an item."""
    rows = [row for row in rows if filled(row)]
    top, header = next((i, row) for i, row in enumerate(rows) if _positions(row))
    columns = len(_positions(header))
    if columns > 1 or not _MEASURES.isdisjoint(map(str.casefold, filled(header))):
        return True
    bracketed = any(mark in cell for row in rows[1:2] for cell in row for mark in "[{")
    return top == 0 and (len(filled(header)) == 1 or bracketed)


def _table_entries(path: Path, blocks: list[Block], separator: str) -> Iterator[Entry]:
    header: Row = ()
    for chunk in read_chunks(path, blocks, separator, limits.RULE_LINE_LENGTH):
        for number, row in enumerate(chunk.rows):
            if not header and _positions(row):
                header = row
            elif not header and not _is_title(row, separator):
                raise chunk.fault(number, "this may be a pattern above the header. Remove it.")
            elif header and row != header and filled(row):
                items = _row_items(row, header, separator)
                if items is None:
                    raise chunk.fault(
                        number,
                        "this row does not fit the header. Write each itemset as one cell, "
                        "in quotes, and remove notes and totals.",
                    )
                yield chunk.numbers[number], items


def _is_title(row: Row, separator: str) -> bool:
    text = separator.join(filled(row))
    return bool(_COMMENT.match(text)) or not (
        MARK.search(text) or _ARROW.search(text) or "{" in text
    )


def _row_items(row: Row, header: Row, separator: str) -> list[str] | None:
    shift = len(row) - len(header)  # R's write.table gives row names no header cell
    cells = [row[position + shift] for position in _positions(header)] if shift in (0, 1) else []
    if cells and (items := _bracketed_items(cells)) is not None:
        return items
    text = separator.join(row)
    if "frozenset(" in text:
        return None
    if sides := _SIDE.findall(text):  # arules, told not to quote
        return _bracketed_items(sides) if text.count("{") == len(sides) else None
    if len(header) == 1:
        return _plain_items(text, separator)
    if shift or not all(map(str.strip, cells)):
        return None
    return [item for cell in cells for item in _plain_items(cell, ",")]


def _bracketed_items(cells: Sequence[str]) -> list[str] | None:
    items = []
    for cell in cells:
        # Within quotes an arrow is part of an item, and arules quotes none.
        for side in _ARROW.split(cell) if cell.lstrip().startswith("{") else [cell]:
            if (found := parse_itemset(side)) is None:
                return None
            items += found
    return items


def _line_entries(path: Path, lines: list[str], names: dict[str, str]) -> Iterator[Entry]:
    # One separator holds for the file, so that "whole milk" stays whole beside "tea,lemon".
    marks = (_NOT_MARKS.sub("", outside_quotes(text)) for _, text in _texts(lines))
    separator = commonest_mark("".join(marks)) or " "
    for number, text in _texts(lines):
        items = _line_items(text, separator)
        if items is None:
            raise fault(path, "a bracket or a quote is not closed. Close it.", number)
        yield number, [names.get(item, item) for item in items]


def _texts(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if line.strip(f'{MARKS} "\r\n') and not _COMMENT.match(line):
            yield number, _SPMF_MEASURES.sub("", line).strip()


def _line_items(text: str, separator: str) -> list[str] | None:
    if printed := _PRINTED.fullmatch(text):
        return _bracketed_items([printed[1]])
    for sides in ([text], _ARROW.split(text)):
        if (items := _bracketed_items(sides)) is not None:
            return items
    if text.startswith("frozenset(") or _OPEN_QUOTE.search(outside_quotes(text)):
        return None
    return _plain_items(text, separator)


def _plain_items(text: str, separator: str) -> list[str]:
    rows = [row for side in _ARROW.split(text) for row in split_lines(side.splitlines(), separator)]
    return [item for row in rows for item in filled(row)]
