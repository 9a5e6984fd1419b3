"""`pgveil init`: a first job file for a file or a table."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pgveil.errors import InputError
from pgveil.files.formats.workbook import is_workbook, sheet_names
from pgveil.files.guessing.readings import file_readings
from pgveil.files.preview import Preview, Reading
from pgveil.job.source import FILE_KEYS, LAYOUT_NAMES, Source
from pgveil.operations.init_table import table_readings

_FILE_NAME = re.compile(r"/|\\|\.(csv|tsv|txt|dat|gz|xlsx?|parquet|arff)$", re.IGNORECASE)
_QUESTIONS = {  # by the first key in which readings differ
    "sheet": "which sheet holds the transactions",
    "layout": "what a row stands for",
    "separator": "what separates the items",
    "transaction": "which columns are the key of a transaction",
    "item": "which column is the item",
    "item_separator": "whether spaces separate the items",
    "ignore": "which columns are items",
}
_TEMPLATE = """\
# Find patterns with `pgveil mine`, list them under [hide], then `pgveil plan` and `pgveil run`.
# Once it lists patterns, this file is as secret as they are.
name = {name}  # the view is released.<name>
# database = "service=shop"  # else DATABASE_URL, libpq's variables, or the embedded server

[source]  # {layout}: check it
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
_COLUMNS = """\
# Only those listed are released. A line number or an order total would show the deletions.
# columns = {}
"""
_CHANGED = """\
# If a column says when each line was written, name it, and a run reads only what has changed.
# changed = "updated_at\""""


@dataclass(frozen=True)
class Initialized:
    file: Path
    database: str | None
    source: dict[str, Any]  # the keys of [source]
    preview: Preview
    notes: list[str]


Chooser = Callable[[str, Sequence[str]], int | None]
"""Given a question and a line for each reading, it returns the number of one, counted from 1."""


def init(
    source: str,
    output: Path | None = None,
    database: str | None = None,
    encoding: str = "utf-8",
    *,
    sheet: str | None = None,
    transaction: Sequence[str] = (),
    item: str | None = None,
    reading: int | None = None,
    choose: Chooser | None = None,
) -> Initialized:
    is_file = Path(source).is_file() or _FILE_NAME.search(source)
    files = Source.model_construct(file=Path(source).absolute())
    is_folder = is_file and files.is_folder
    stem = Path(source).name.split(".")[0] if is_file else source.split(".")[-1]
    stem = files.path.parent.name if is_folder else stem
    name = re.sub(r"[^a-z0-9]+", "_", stem.lower()).strip("_")[:63] or "job"
    output = output or Path(f"{name}.toml")
    if sheet is not None and not is_workbook(Path(source)):
        raise InputError("--sheet applies only to a workbook. Remove it.")
    given = Source.model_construct(sheet=sheet, transaction=tuple(transaction), item=item)
    used = None
    if is_file:
        largest = max(files.paths(), key=os.path.getsize) if is_folder else files.path
        readings = file_readings(given.with_keys(file=largest, encoding=encoding))
    else:
        readings, used = table_readings(given.with_keys(table=source), database)
    chosen = _chosen(source, readings, reading, choose)
    keys = _keys(chosen.source)
    if is_file:
        path = files.path.parent.resolve() / files.path.name  # a link may get another target
        keys["file"] = os.path.relpath(path, output.resolve().parent)
    layout = chosen.source.resolved_layout
    _write(output, name, keys, LAYOUT_NAMES[layout], chosen.unused if layout == "lines" else ())
    notes = (
        [f"This reading is of the largest file, {chosen.source.path.name}."] if is_folder else []
    )
    return Initialized(output, used, keys, chosen.preview, notes + _notes(chosen))


def _chosen(
    source: str, readings: list[Reading], number: int | None, choose: Chooser | None
) -> Reading:
    if number is None and (readings[1:] or readings[0].doubt):
        question, lines = _question(readings)
        number = choose(question, lines) if choose else None
        if number is None:
            listed = " ".join(f"({n}) {line}." for n, line in enumerate(lines, 1))
            raise InputError(
                f"{source}: {question} {listed} Choose with --reading NUMBER, or with --sheet, "
                "--transaction and --item."
            )
    if number is not None and not 1 <= number <= len(readings):
        raise InputError(f"--reading must be from 1 to {len(readings)} for this source.")
    return readings[(number or 1) - 1]


def _question(readings: Sequence[Reading]) -> tuple[str, list[str]]:
    """What is unclear, and for each reading the keys that set it apart, with its counts."""
    keys = [key for key in _QUESTIONS if len({getattr(one.source, key) for one in readings}) > 1]
    shown = keys or [key for key in ("transaction", "item") if getattr(readings[0].source, key)]
    lines = []
    for one in readings:
        values = {key: getattr(one.source, key) for key in shown}
        settings = [f"{key} = {_toml('' if v is None else v)}" for key, v in values.items()]
        lines.append(f"{', '.join(settings) or 'As it stands'}: {one.preview.counts}")
    unclear = f"It is unclear {_QUESTIONS[keys[0]]}." if keys else ""
    return f"{readings[0].doubt or ''} {unclear}".strip(), lines


def _keys(source: Source) -> dict[str, Any]:
    order = ("file", "table", "transaction", "item", *FILE_KEYS, "ignore")
    keys = source.model_dump(exclude_defaults=True)
    try:
        Source.model_validate(keys)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    return {key: keys[key] for key in order if key in keys}


def _notes(reading: Reading) -> list[str]:
    source, seen, notes = reading.source, reading.preview, list(reading.notes)
    sheets = sheet_names(source.path) if source.file else []
    if others := [sheet for sheet in sheets if sheet != source.sheet]:
        notes.append(f"Sheets that are not read: {', '.join(others)}.")
    if reading.unused:
        notes.append(f"Columns that are neither key nor item: {', '.join(reading.unused)}.")
    if source.null:
        notes.append(f"Cells that are read as empty: {', '.join(source.null)}.")
    if seen.skipped_rows:
        notes.append(
            f"{seen.skipped_rows:,} lines have no key or no item, and are left out. If only an "
            "order's first line has its key, fill the key down in the file."
        )
    if seen.rows == seen.transactions > 0:
        notes.append(
            "No transaction has two items, so there is no pattern to find. Check the keys."
        )
    return notes


def source_lines(keys: dict[str, Any]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in keys.items()]


def _write(
    path: Path, name: str, source: dict[str, object], layout: str, others: Sequence[str]
) -> None:
    columns = _COLUMNS.format(_toml(others)) if others else ""
    lines = "\n".join(source_lines(source) + [_CHANGED] * ("table" in source))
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
