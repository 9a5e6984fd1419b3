"""Arguments and options that several commands take."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

_LOG_HEADING = b"-- The statements that pgveil ran, without their bound values.\n"


def _log_sql(path: Path | None) -> None:
    if path is None:
        return
    try:
        with path.open("a+b") as file:
            file.seek(0)
            if not (heading := file.read(len(_LOG_HEADING))):
                file.write(_LOG_HEADING)
    except OSError as error:
        raise BadParameter(f"cannot write {path}: {error.strerror}") from None
    if heading not in (b"", _LOG_HEADING):  # it may be the job or its source
        raise BadParameter(f"{path} exists and is no log of pgveil's. Name another file.")
    logger = logging.getLogger("pgveil.sql")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(logging.FileHandler(path, encoding="utf-8"))


Job = Annotated[Path, Argument(metavar="JOB", help="The job file.", readable=False)]
Database = Annotated[
    str | None,
    Option("--database", metavar="URL", help="A URL, a libpq string, or `embedded`."),
]
LogSql = Annotated[
    Path | None,
    Option(metavar="FILE", callback=_log_sql, help="Append each statement and its time to a file."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
MinSupport = Annotated[
    str | None,
    Option("--min-support", metavar="N|P%", help="In place of the job's mining.min_support."),
]
MinConfidence = Annotated[
    str | None,
    Option("--min-confidence", metavar="P%", help="In place of the job's mining.min_confidence."),
]
