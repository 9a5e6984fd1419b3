"""`pgveil init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Json, LogSql
from pgveil.cli.terminal import print_json, say


def init(
    source: Annotated[str, Argument(metavar="SOURCE", help="A file, or a table or view.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Named after SOURCE if not.")
    ] = None,
    encoding: Annotated[str, Option(help="The file's encoding.")] = "utf-8",
    database: Database = None,
    log_sql: LogSql = None,
    as_json: Json = False,
) -> None:
    """Write a commented job file with the likely layout and columns."""
    with reported(as_json):
        from pgveil.operations.init import init

        written = init(source, output, database, encoding)
        if as_json:
            print_json(written)
            return
        if written.database:
            say(f"Database: {written.database}")
        say(f"Wrote {written.file}. Check its [source], then try: pgveil mine {written.file}")
