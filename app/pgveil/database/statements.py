"""The named statements in sql/, and the one way to run them. sql/README.md lists their fields."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

from psycopg import Connection, Copy, Cursor
from psycopg.sql import SQL, Composable, Composed, Placeholder

from pgveil.database.sql_log import logged, redacted

Parameters = Mapping[str, Any]

FIELD = re.compile(r"\{([^{}]+)\}")
_BOUND = re.compile(r"%\((\w+)\)s")


@cache
def read_file(name: str) -> dict[str, str]:
    """The text under each `-- name:` line of a file in sql/, without its comments."""
    text = files("pgveil.sql").joinpath(f"{name}.sql").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    bodies = (re.sub(r"^ *--.*\n", "", body, flags=re.MULTILINE) for body in pieces[1::2])
    return dict(zip(pieces[::2], (body.strip().removesuffix(";") for body in bodies), strict=True))


class Statements:
    """Runs statements by name. A subclass says what its own fields stand for."""

    connection: Connection[Any]

    def field(self, name: str) -> Composable:
        raise KeyError(f"sql/README.md has no field {{{name}}} for a {type(self).__name__}")

    def compose(self, name: str, /, **arguments: Composable) -> Composed:
        return self._fill(_template(name), arguments)

    def execute(
        self, name: str, parameters: Parameters | None = None, /, **arguments: Composable
    ) -> Cursor[Any]:
        """Run the statements under one name in turn. Return the result of the last but a RESET."""
        result = self.connection.cursor()
        for text in _template(name).split(";\n"):
            cursor = self.execute_one(name, text, parameters, arguments)
            result = result if text.startswith("RESET") else cursor
        return result

    def execute_one(
        self,
        name: str,
        text: str,
        parameters: Parameters | None,
        arguments: Mapping[str, Composable],
    ) -> Cursor[Any]:
        # Binary mode uses the extended protocol, where a query cannot be two statements.
        cursor = self.connection.cursor(binary=True)
        with self._logged(name, text, arguments) as statement:
            return cursor.execute(b"".join(self._escaped(statement)), parameters or {})

    def row(
        self, name: str, parameters: Parameters | None = None, /, **arguments: Composable
    ) -> Any:
        (row,) = self.execute(name, parameters, **arguments).fetchall()
        return row

    def value(self, name: str, parameters: Parameters | None = None, /) -> Any:
        return self.row(name, parameters)[0]

    def column(self, name: str, parameters: Parameters | None = None, /) -> list[Any]:
        return [value for (value,) in self.execute(name, parameters)]

    @contextmanager
    def copy(self, name: str, /, **arguments: Composable) -> Iterator[Copy]:
        with (
            self._logged(name, _template(name), arguments) as statement,
            self.connection.cursor().copy(statement) as copying,
        ):
            yield copying

    def copy_rows(
        self, name: str, rows: Iterable[tuple[Any, ...]], /, **arguments: Composable
    ) -> None:
        with self.copy(name, **arguments) as copying:
            for row in rows:
                copying.write_row(row)

    def stream(
        self, name: str, rows: int, /, **arguments: Composable
    ) -> Iterator[list[tuple[Any, ...]]]:
        """A query's result, so many rows at a time."""
        with (
            self._logged(name, _template(name), arguments) as statement,
            self.connection.cursor("stream", binary=True) as cursor,
        ):
            cursor.execute(statement)
            while block := cursor.fetchmany(rows):
                yield block

    def _fill(self, text: str, arguments: Mapping[str, Composable]) -> Composed:
        def value(name: str) -> Composable:
            if name.startswith("fragment."):
                return self.compose(name, **arguments)
            return arguments[name] if name in arguments else self.field(name)

        return _split(FIELD, text, value, lambda rest: _split(_BOUND, rest, Placeholder, SQL))

    def _escaped(self, part: Composable) -> Iterator[bytes]:
        """psycopg looks for placeholders in names and literals too, so each % there is doubled."""
        if isinstance(part, Composed):
            for inner in part:
                yield from self._escaped(inner)
        else:
            text = part.as_bytes(self.connection)
            yield text if isinstance(part, Placeholder) else text.replace(b"%", b"%%")

    @contextmanager
    def _logged(
        self, name: str, text: str, arguments: Mapping[str, Composable]
    ) -> Iterator[Composed]:
        statement = self._fill(text, arguments)
        with logged(name, lambda: redacted(statement).as_string(self.connection)):
            yield SQL(f"/* {name} */ ") + statement


def listed(parts: Iterable[Composable]) -> Composed:
    return SQL(", ").join(parts)


def trailing(parts: Iterable[Composable]) -> Composed:
    """The rest of a list, which may be nothing: each part with a comma before it."""
    return Composed([SQL(", ") + part for part in parts])


def _split(
    pattern: re.Pattern[str],
    text: str,
    found: Callable[[str], Composable],
    between: Callable[[str], Composable],
) -> Composed:
    parts = enumerate(pattern.split(text))
    return Composed([found(part) if place % 2 else between(part) for place, part in parts])


def _template(name: str) -> str:
    file, statement = name.split(".")
    return read_file(file)[statement]
