"""The keys that a file decides by itself, once the layout and the columns are known."""

import json
import re
from contextlib import suppress

from pgveil.files.faults import EmptyError, fault
from pgveil.files.formats import workbook
from pgveil.files.formats.grid import is_text, open_grid, open_text
from pgveil.files.formats.text import suffix
from pgveil.files.guessing.header_row import has_row_numbers, matrix_header
from pgveil.files.guessing.separators import basket_separators, item_separators, table_separator
from pgveil.files.header import Header, find_names, is_unnamed
from pgveil.files.layouts.baskets import keys_and_cells
from pgveil.files.rows import filled
from pgveil.job.source import Source

_COMMENT = re.compile(r"[#%]+(\s|$)|@[A-Z_]+(=|$)")  # elsewhere, these signs may start an item
_UTILITIES = re.compile(r"[\d ]+:-?[\d.]+:[-\d.: ]+")


def settle(source: Source, *, inherited: bool = False) -> Source:
    """`inherited` is for a job that was published before readings were stored."""
    if inherited and is_text(source.path):
        source = source.with_keys(quoting=source.quoting or "loose")
    source = settle_format(_settle_sheet(source), inherited=inherited)
    first, *rivals = settlements(source, inherited=inherited)
    for rival in rivals:
        key = "separator" if rival.separator != first.separator else "item_separator"
        if key == "separator" or not (source.layout or inherited):
            marks = " or ".join(json.dumps(getattr(one, key)) for one in (first, rival))
            advice = f"Set source.{key} to {marks}."
            raise fault(source.path, f"it is unclear what separates the items. {advice}")
    return first


def settlements(source: Source, *, inherited: bool = False) -> list[Source]:
    """Each way to fill in the keys, for a source whose sheet and format are settled."""
    source = source.with_keys(layout=source.resolved_layout, null=source.null or ())
    found = []
    for one in separated(source, as_table=source.layout != "baskets" or bool(source.named_columns)):
        if one.layout != "lines" and not one.named_columns and one.row_numbers is None:
            one = _settle_row_numbers(one)
        if one.layout == "baskets" and one.item_separator is None:
            with open_grid(one) as grid:
                marks = item_separators(next(keys_and_cells(grid, one))[1].rows, inherited)
            found += [one.with_keys(item_separator=mark) for mark in marks]
        else:
            found.append(one)
    return found


def settle_format(source: Source, *, inherited: bool = False) -> Source:
    if source.format or not is_text(source.path):
        return source
    with open_text(source) as (_, blocks):
        lines = filled(next(blocks).lines)
    data = [line for line in lines if not _COMMENT.match(line)]
    above = lines[: lines.index(data[0]) + 1] if data else lines
    if not inherited and any(line.lower().startswith("@relation") for line in data[:50]):
        return source.with_keys(format="arff")
    is_spmf = (
        any(line.startswith(("@ITEM=", "@CONVERTED_FROM")) for line in above)
        or (len(above) > 1 and re.fullmatch(r"[\d ]+", above[-1]))
        or (not inherited and data and all(map(_UTILITIES.fullmatch, data[:50])))
    )
    is_bare = not source.named_columns and source.resolved_layout == "baskets"
    return source.with_keys(format="spmf" if is_spmf and is_bare else "text")


def separated(source: Source, *, as_table: bool) -> list[Source]:
    if source.format not in ("text", "spmf"):
        return [source]
    with open_text(source) as (hint, blocks):
        lines = next(blocks).lines
    if known := source.separator or hint or (source.format == "spmf" and " "):
        marks = [known]
    elif as_table:
        marks = [table_separator(lines, source.named_columns)]
    else:
        marks = basket_separators(lines, suffix(source.path) in (".csv", ".tsv"))
    return [source.with_keys(separator=mark, quoting=source.quoting or "csv") for mark in marks]


def _settle_sheet(source: Source) -> Source:
    """The only sheet with cells, or with the job's columns."""
    if source.sheet is not None or len(names := workbook.sheet_names(source.path)) < 2:
        return source
    heads = {}
    for name in names:
        with suppress(EmptyError), open_grid(source.with_keys(sheet=name)) as grid:
            heads[name] = grid.head.rows
    fits = list(heads) or names[:1]
    if len(fits) > 1 and source.named_columns:
        fits = [name for name in fits if find_names(heads[name], source.named_columns) is not None]
    if len(fits) != 1:
        advice = f"Set source.sheet to one of: {', '.join(names)}."
        raise fault(source.path, f"it is unclear which sheet holds the transactions. {advice}")
    return source.with_keys(sheet=fits[0])


def _settle_row_numbers(source: Source) -> Source:
    with open_grid(source) as grid:
        rows = grid.head.rows
    if source.layout == "baskets":
        return source.with_keys(row_numbers=has_row_numbers(rows))
    top = 0 if source.header or grid.has_schema else matrix_header(rows)
    header = grid.header(source) if source.header else Header.at(grid.head, top)
    if not grid.has_schema and {*map(str.upper, header.names)} <= {"0", "1", "TRUE", "FALSE"}:
        raise grid.head.fault(0, "a one-hot matrix needs a header. Set source.header.")
    numbered = is_unnamed(header.names[0]) and any(r[0].strip() for r in rows[header.height :][:1])
    skip = grid.head.numbers[top] - 1 if top else source.skip
    return source.with_keys(row_numbers=numbered, skip=skip)
