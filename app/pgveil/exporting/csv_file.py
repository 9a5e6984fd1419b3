"""The view's rows as CSV that is safe to open in a spreadsheet."""

import secrets
from contextlib import closing
from gzip import GzipFile
from typing import BinaryIO

import psycopg
from psycopg import sql

from pgveil.database.copying import copy_blocks
from pgveil.database.statements import listed
from pgveil.exporting.view_reader import Exported, ViewReader, reference, type_name

_NEVER_FORMULAS = frozenset(
    {"int2", "int4", "int8", "float4", "float8", "numeric", "money", "bool", "uuid"}
    | {"date", "time", "timetz", "timestamp", "timestamptz"}
)
_GUARD = b"'"


def write_csv(view: ViewReader, file: BinaryIO | GzipFile, *, exact: bool) -> Exported:
    # The server marks cells with a string that no data holds, so counting them takes no parsing.
    mark = f"<{secrets.token_hex(16)}>"

    def guarded(text: sql.Composable) -> sql.Composable:
        return (
            text
            if exact
            else view.compose("fragment.spreadsheet_safe", text=text, mark=sql.Literal(mark))
        )

    def cell(column: psycopg.Column) -> sql.Composable:
        if type_name(column) in _NEVER_FORMULAS:
            return reference(column.name)
        if exact:
            return view.as_text(column.name)
        return guarded(reference(column.name) + sql.SQL("::text"))

    names = listed(guarded(sql.Literal(column.name)) for column in view.columns)
    lines = guarded_cells = 0
    for blocks in (
        copy_blocks(view, "export.header", columns=names),
        view.rows(map(cell, view.columns)),
    ):
        with closing(blocks):
            for block in blocks:
                pieces = block.data.split(mark.encode())
                file.write(_GUARD.join(pieces))
                guarded_cells += len(pieces) - 1
                lines += block.rows
    file.flush()
    return Exported(lines - 1, guarded_cells)
