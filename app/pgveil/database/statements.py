"""The named statements in sql/, and the one way to run them."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any

from psycopg import Connection, Cursor
from psycopg.sql import SQL, Composable, Composed

Parameters = Mapping[str, Any]


@cache
def _read(module: str) -> dict[str, str]:
    text = files("pgveil.sql").joinpath(f"{module}.sql").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    bodies = (re.sub(r"^ *--.*\n", "", body, flags=re.MULTILINE) for body in pieces[1::2])
    return dict(zip(pieces[::2], bodies, strict=True))


def template(name: str) -> str:
    """The text under `-- name: b` in sql/a.sql, given "a.b"."""
    module, statement = name.split(".")
    return _read(module)[statement].strip().removesuffix(";")


def compose(text: str, resolve: Callable[[str], Composable]) -> Composed:
    """Fill each {field} of a template."""
    fields = {field for _, field, _, _ in Formatter().parse(text) if field}
    return SQL(text).format(**{field: resolve(field) for field in fields})


def execute(
    connection: Connection[Any],
    name: str,
    parameters: Parameters | None = None,
    resolve: Callable[[str], Composable] | None = None,
    **fields: Composable,
) -> Cursor[Any]:
    """Run the statements under one name in turn, and return the last one's cursor."""

    def field(key: str) -> Composable:
        return fields[key] if key in fields or resolve is None else resolve(key)

    # Binary mode uses the extended protocol, where a user's query cannot be several statements.
    cursor = connection.cursor(binary=True)
    for text in template(name).split(";\n"):
        cursor.execute(compose(text, field), parameters, prepare=False)
    return cursor


def listed(parts: Iterable[Composable]) -> Composed:
    return SQL(", ").join(parts)
