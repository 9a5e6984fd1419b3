"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pgveil.cli.sql_log import start_log

Job = Annotated[Path, Argument(metavar="JOB", help="The job file.", readable=False)]
Database = Annotated[
    str | None,
    Option("--database", metavar="URL", help="A URL, a libpq string, or `embedded`."),
]
LogSql = Annotated[
    Path | None,
    Option(
        metavar="FILE", callback=start_log, help="Append each statement and its time to a file."
    ),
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
Partner = Annotated[str | None, Option(metavar="NAME", help="This partner's view.")]
