"""Reading a job file, and saying what is wrong with it."""

import os
import tomllib
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pgveil import limits
from pgveil.errors import InputError
from pgveil.job import model
from pgveil.job.groups import Products
from pgveil.job.partners import Partner, Release
from pgveil.job.source import Section, Source
from pgveil.parser_limits import check_parser_limits
from pgveil.suggest import nearest

SECTIONS: dict[str, type[Section]] = {
    "": model.Job,
    "source": Source,
    "hide": model.Hide,
    "hide.patterns": model.GivenPattern,
    "hide.rules": model.GivenRule,
    "mining": model.Mining,
    "products": Products,
    "release": Release,
    "partners": Partner,
}
_ANONYMOUS = {"sensitivity": "each value in [sensitivity]", "groups": "a group in [groups]"}
_EXPECTED = {
    "missing": "is required",
    "too_short": "has too few items",
    "too_long": f"is over the limit of {limits.PARTNERS} partners",
    "tuple_type": "must be a list in square brackets",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "bool_type": "must be true or false",
    "string_type": "must be text in quotes",
    "path_type": "must be text in quotes",
}
_NO_JOB_FILE = "Correct that line. If it is your data, `pgveil init` writes a job file for it."


def read_job(path: Path, **hide: str | None) -> model.Job:
    """The job in a file. Keywords that are not None replace keys of its [hide] table."""
    document = _parse(path)
    _check_lists(path, document)
    for name in ("source", "hide", "products"):
        table = document.get(name)
        if isinstance(table, dict) and isinstance(table.get("file"), str):
            if "\0" in table["file"]:
                raise InputError(f"{path}: {name}.file holds a NUL character. Correct the path.")
            expanded = os.path.expanduser(table["file"])  # noqa: PTH111 - pathlib's can raise
            table["file"] = path.absolute().parent / expanded
    if isinstance(document.get("hide"), dict):
        document["hide"] |= {key: value for key, value in hide.items() if value is not None}
    try:
        return model.Job.model_validate(document)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        if fault["loc"][:1] == ("hide",) and hide.get(key := str(fault["loc"][-1])):
            raise InputError(f"--{key} {_problem(fault)}.") from None
        raise _explain(path, fault) from None


def keys(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.JOB_FILE_LENGTH + 1)
    except OSError as error:
        raise InputError(f"Cannot read the job file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > limits.JOB_FILE_LENGTH:
        raise InputError(
            f"{path} is over the limit of {limits.JOB_FILE_LENGTH:,} characters for a job file. "
            "Check the path, or move the patterns to hide.file."
        )
    return text


def _parse(path: Path) -> dict[str, Any]:
    text = _read(path)
    check_parser_limits(path, text, values=limits.JOB_FILE_VALUES, keys=limits.JOB_FILE_KEYS)
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        advice = "Correct that line." if path.suffix == ".toml" else _NO_JOB_FILE
        raise InputError(f"{path} is not valid TOML: {error}. {advice}") from None
    except InvalidOperation:
        raise InputError(
            f"{path}: a number is over the limit of {limits.DIGITS} digits. Correct its exponent."
        ) from None


def _check_lists(path: Path, value: object) -> None:
    """Pydantic would build a model or an error for every entry."""
    if not isinstance(value, list | dict):
        return
    if len(value) > limits.JOB_LIST_LENGTH:
        raise InputError(
            f"{path}: a list or table is over the limit of {limits.JOB_LIST_LENGTH:,} entries. "
            f"A job may have {limits.PATTERN_COUNT:,} patterns."
        )
    for entry in value.values() if isinstance(value, dict) else value:
        _check_lists(path, entry)


def _explain(path: Path, fault: ErrorDetails) -> InputError:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    place = place.removeprefix(".").replace("].items", "]")
    if fault["type"] == "extra_forbidden":
        return _unknown_key(path, place, fault["loc"])
    problem = _problem(fault)
    if place in SECTIONS and fault["type"] == "value_error":
        place = f"in [{place}]," if place else "the job"
    safe = _ANONYMOUS.get(place.split(".")[0], place) if "." in place else place
    return InputError(f"{path}: {safe} {problem}.", named=f"{path}: {place} {problem}.")


def _problem(fault: ErrorDetails) -> str:
    problem = _EXPECTED.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    return problem.replace("Input should", "must").removesuffix(".")


def _unknown_key(path: Path, place: str, location: tuple[int | str, ...]) -> InputError:
    *parents, key = (part for part in location if isinstance(part, str))
    known = keys(SECTIONS[".".join(parents)])
    homes = [name for name, section in SECTIONS.items() if key in keys(section)]
    advice = nearest(key, known) or f"The keys here are {', '.join(known)}."
    if homes:
        advice += f" `{key}` belongs {f'in [{homes[0]}]' if homes[0] else 'above all tables'}."
    named = f"{path}: unknown key {place}. {advice}"
    if homes or nearest(key, known, cutoff=0.7):
        return InputError(named)
    # It may be an item, from a [sensitivity] table that has lost its heading.
    table = place.removesuffix(key).removesuffix(".") or "the top level"
    return InputError(f"{path}: an unknown key in {table}. {advice}", named=named)
