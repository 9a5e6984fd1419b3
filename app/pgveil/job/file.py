"""Reading a job file, and saying what is wrong with it."""

import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pgveil.errors import InputError
from pgveil.job import model
from pgveil.job.source import Section, Source
from pgveil.suggest import nearest

SECTIONS: dict[str, type[Section]] = {
    "": model.Job,
    "source": Source,
    "hide": model.Hide,
    "hide.patterns": model.GivenPattern,
    "hide.rules": model.GivenRule,
    "mining": model.Mining,
    "release": model.Release,
}
_EXPECTED = {
    "missing": "is required",
    "too_short": "must not be empty",
    "tuple_type": "must be a list in square brackets",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "string_type": "must be text in quotes",
    "path_type": "must be text in quotes",
}


def read_job(path: Path, **hide: str | None) -> model.Job:
    """The job in a file. Keywords that are not None replace keys of its [hide] table."""
    document = _parse(path)
    for name in ("source", "hide"):
        table = document.get(name)
        if isinstance(table, dict) and isinstance(table.get("file"), str):
            table["file"] = path.absolute().parent / Path(table["file"]).expanduser()
    if isinstance(document.get("hide"), dict):
        document["hide"] |= {key: value for key, value in hide.items() if value is not None}
    try:
        return model.Job.model_validate(document)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise _explain(path, fault) from None


def keys(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=Decimal)
    except OSError as error:
        raise InputError(f"Cannot read the job file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None


def _explain(path: Path, fault: ErrorDetails) -> InputError:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    place = place.removeprefix(".").replace("].items", "]")
    if fault["type"] == "extra_forbidden":
        return InputError(f"{path}: unknown key {place}. {_suggest_key(fault['loc'])}")
    problem = _EXPECTED.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    problem = problem.replace("Input should", "must").removesuffix(".")
    if place in SECTIONS and fault["type"] == "value_error":
        place = f"in [{place}],"
    safe = "each value in [sensitivity]" if place.startswith("sensitivity.") else place
    return InputError(f"{path}: {safe} {problem}.", named=f"{path}: {place} {problem}.")


def _suggest_key(location: tuple[int | str, ...]) -> str:
    *parents, key = (part for part in location if isinstance(part, str))
    known = keys(SECTIONS[".".join(parents)])
    advice = nearest(key, known) or f"The keys here are {', '.join(known)}."
    for name, section in SECTIONS.items():
        if key in keys(section):
            return f"{advice} `{key}` belongs {f'in [{name}]' if name else 'above all tables'}."
    return advice
