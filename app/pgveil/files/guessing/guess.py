"""The readings of a file that its data leaves open."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pgveil.files.formats.delimited import QuotingError
from pgveil.files.formats.grid import has_schema
from pgveil.files.guessing import layout
from pgveil.files.guessing.columns import ITEMS, Column, columns_of, groups, named
from pgveil.files.guessing.header_row import find_header, title_lines
from pgveil.files.guessing.roles import Key, find_items, is_sure, line_keys, row_keys
from pgveil.files.guessing.sample import read_sample
from pgveil.files.guessing.settle import separated, settle_format, settlements
from pgveil.files.header import Header, find_names, is_unnamed
from pgveil.files.rows import Chunk, Row, filled
from pgveil.job.source import BRACKETS, Source

Names = tuple[str, ...]

NO_COLUMNS = (
    "this is a table, but it is unclear which columns are the transaction and the item. "
    "Name them with --transaction and --item."
)
_BRACKETED = r"\[[^][]*\]|\{[^{}]*\}|\('.*',?\)"
_NO_KEY = "No column groups the lines as a transaction's key would, so there may be none."


@dataclass(frozen=True)
class Guess:
    source: Source
    unused: Names = ()  # the columns that are neither key nor item
    doubt: str | None = None


def guess_file(source: Source, *, whole: bool) -> list[Guess]:
    """The keys that `source` has stand. Without `whole`, only the top of the file is read."""
    source = settle_format(source)
    found = [Guess(source)]
    # A header shows under the separator that gives even rows, which baskets need not have.
    with suppress(QuotingError):
        found = _guess(*read_sample(separated(source, as_table=True)[0], whole))
    if found and not (found[0].source.named_columns or found[0].source.layout or found[0].unused):
        rivals = separated(source, as_table=False)
        found = [guess for one in rivals for guess in _guess(*read_sample(one, whole))]
    return [replace(guess, source=one) for guess in found for one in settlements(guess.source)]


def _guess(source: Source, sample: Chunk) -> list[Guess]:
    rows = sample.rows[: max(4, min(500, 20_000 // max([1, *map(len, sample.rows[:500])])))]
    if source.format == "spmf" or not rows:
        return [Guess(source)]
    if all(re.fullmatch(_BRACKETED, ",".join(filled(row))) for row in rows):
        whole_rows = source.with_keys(separator=source.separator and "\t", layout="baskets")
        return [Guess(whole_rows.with_keys(item_separator=BRACKETS))]
    table, bare, names, start = _top(source, sample, rows)
    rows, body = rows[start:], sample.below(start)
    if not rows or not (columns := columns_of(names, rows)):
        return [Guess(bare)]
    may_be_matrix = not (source.item or table.header) and layout.even_width(rows)
    is_nominal = may_be_matrix and not source.transaction and layout.are_attributes(columns)
    attributes = [Guess(table.with_keys(layout="attributes"))] * bool(is_nominal)
    declared = attributes if source.format == "arff" else []
    if source.layout == "onehot" or (may_be_matrix and layout.is_matrix(columns)):
        matrix = table.with_keys(layout="onehot")
        rivals = layout.matrix_fields(columns_of(names, body.rows))
        return declared + [guess for fields in rivals for guess in _keyed(matrix, matrix, fields)]
    fields = None if source.item else layout.basket_fields(columns, rows, not table.header)
    if declared or fields is not None:
        return declared or _keyed(table, bare, fields or ())
    found = guess_table(table, names, body)
    return attributes + found[:1] if attributes and all(one.doubt for one in found) else found


def _top(source: Source, sample: Chunk, rows: Sequence[Row]) -> tuple[Source, Source, Names, int]:
    """The source if it names columns, the source if it does not, the names, and the first row."""
    top = find_names(rows, source.named_columns) if source.named_columns else None
    if top is None:
        top = 0 if has_schema(source) or source.layout else find_header(rows)
    if source.header or top is None:
        bare = source.with_keys(skip=title_lines(rows, sample.numbers) or source.skip)
        width = min(layout.even_width(rows), 500) or 4  # of baskets, only the first may be fields
        names = source.header or tuple(f"column{number + 1}" for number in range(width))
        start = sum(number <= bare.skip for number in sample.numbers)
        return bare.with_keys(header=names), bare, names, start
    names, line = tuple(Header.at(sample, top).names), sample.numbers[top]
    table = source.with_keys(skip=line - 1 if top else source.skip)
    keeps_header = has_schema(source) or (any(map(is_unnamed, names[:1])) and rows[-1][0])
    return table, table if keeps_header else source.with_keys(skip=line), names, top + 1


def _keyed(table: Source, bare: Source, fields: Sequence[Column]) -> list[Guess]:
    """A basket a row. Rows that share an id may be one basket or several."""
    found = []
    for key in [table.transaction] if table.transaction else map(_names, row_keys(fields)):
        unused = [field for field in fields if field.name.casefold() not in map(str.casefold, key)]
        one = table.with_keys(transaction=key) if key else bare
        if table.layout == "onehot":
            one = one.with_keys(ignore=tuple(dict.fromkeys(one.ignore + _names(unused))))
        elif not one.ignore_columns:
            one = one.with_keys(ignore_columns=tuple(field.number for field in unused))
        found.append(Guess(one, _names(unused)))
    return found


def guess_table(source: Source, names: Sequence[str], body: Chunk) -> list[Guess]:
    """Order lines, or baskets that are packed into one column."""
    columns = columns_of(names, body.rows)
    numbers = Header(list(names), 1).positions(body, source.named_columns)
    given = [column for n in numbers for column in columns if column.number == n + 1]
    item = [given.pop()] if source.item else []
    others = [column for column in columns if column not in item]
    lists = [c for c in item or named(columns, *ITEMS) or columns if layout.are_lists(c, 1)]
    key = given or (named(others, "key") or [c for c in others if c.is_code and c not in lists])[:1]

    def guess(kind: str, key: Key, item: Column) -> Guess:
        one = source.with_keys(transaction=source.transaction or _names(key), layout=kind)
        unused = _names([column for column in columns if column not in (*key, item)])
        doubt = None if given or kind == "baskets" or is_sure(key, item, others) else _NO_KEY
        return Guess(one.with_keys(item=source.item or item.name), unused, doubt)

    if lists and source.file and (not key or groups(*key) >= 0.9 * len(body.rows)):
        keys = [given] if given else row_keys([c for c in others if c not in lists])
        return [guess("baskets", one, column) for one in keys for column in lists]
    keys = [given] if given else line_keys(others)
    return [guess("lines", one, c) for one in keys for c in item or find_items(one, columns)]


def _names(columns: Sequence[Column]) -> Names:
    return tuple(column.name for column in columns)
