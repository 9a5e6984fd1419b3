"""`pgveil init`: a first job file for a file or a table."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from psycopg.sql import SQL, Identifier

from pgveil.database.location import locate
from pgveil.database.relations import find_relation
from pgveil.database.session import open_session
from pgveil.database.statements import listed
from pgveil.errors import InputError
from pgveil.files.guessing.guess import guess_columns, guess_file
from pgveil.job.source import Source

_FILE_NAME = re.compile(r"/|\\|\.(csv|tsv|txt|dat|gz|xlsx?|parquet)$", re.IGNORECASE)
_LAYOUTS = {"baskets": "a basket a row", "lines": "order lines", "onehot": "a one-hot matrix"}
_TEMPLATE = """\
# Find patterns with `pgveil mine`, list them under [hide], then `pgveil plan` and `pgveil run`.
# Once it lists patterns, this file is as secret as they are.
name = {name}  # the view is released.<name>
# database = "service=shop"  # else DATABASE_URL, libpq's variables, or the embedded server

[source]  # {layout}, to judge by the first rows: check it
{source}

[hide]
# "chance" makes the items look unrelated. A count or "0.1%" keeps a pattern under that, and 1
# removes every occurrence, but a reader can often tell what those have hidden.
below = "chance"
strategy = "preserve"  # loses the fewest other itemsets; or "scs", the paper's, or "fewest"
patterns = [
  # ["beer", "diapers"],
]

[sensitivity]  # 1 unless listed. 0: never deleted. Higher: deleted more readily
# beer = 0

[mining]
min_support = "1%"  # the patterns worth keeping

[release]
# grant = ["supplier_ro"]
{columns}"""


@dataclass(frozen=True)
class Initialized:
    file: Path
    database: str | None


def init(
    source: str, output: Path | None = None, database: str | None = None, encoding: str = "utf-8"
) -> Initialized:
    is_file = Path(source).is_file() or _FILE_NAME.search(source)
    stem = Path(source).name.split(".")[0] if is_file else source.split(".")[-1]
    name = re.sub(r"[^a-z0-9]+", "_", stem.lower()).strip("_")[:63] or "job"
    output = output or Path(f"{name}.toml")
    used = None
    if is_file:
        guess, others = guess_file(Path(source).absolute(), encoding)
    else:
        guess, others, used = _guess_table(source, database)
    keys = guess.model_dump(exclude_defaults=True)
    if guess.file:
        keys["file"] = os.path.relpath(guess.file.resolve(), output.resolve().parent)
    _write(output, name, keys, _LAYOUTS[guess.resolved_layout], others)
    return Initialized(output, used)


def _guess_table(table: str, database: str | None) -> tuple[Source, tuple[str, ...], str]:
    with open_session(locate(database, None)) as session, session.connection.transaction():
        relation = find_relation(session, table)
        names = list(relation.columns)
        texts = listed(Identifier(name) + SQL("::pg_catalog.text") for name in names)
        with session.as_user():
            rows = session.execute("source.sample", columns=texts, relation=relation.name)
        key, item = guess_columns(names, [[cell or "" for cell in row] for row in rows])
    others = tuple(name for name in names if name not in (*key, item))
    return Source(table=table, transaction=key, item=item), others, session.database


def _write(
    path: Path, name: str, source: dict[str, object], layout: str, others: Sequence[str]
) -> None:
    columns = f"# columns = {_toml(others)}  # only those listed are released\n" if others else ""
    lines = "\n".join(f"{key} = {_toml(value)}" for key, value in source.items())
    try:
        with open(path, "x", encoding="utf-8", opener=_private) as file:
            file.write(
                _TEMPLATE.format(name=_toml(name), source=lines, layout=layout, columns=columns)
            )
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Name another file with --output."
        ) from None


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _toml(value: object) -> str:
    """JSON's strings, numbers and arrays are TOML's too, but for a bare DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
