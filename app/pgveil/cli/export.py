"""`pgveil export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pgveil
from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Job, Json, LogSql, Partner
from pgveil.cli.terminal import note, print_json, say
from pgveil.errors import InputError


def export(
    job: Job,
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="Ends in .csv, .csv.gz, .dat or .parquet; or - for standard output.",
        ),
    ],
    database: Database = None,
    log_sql: LogSql = None,
    partner: Partner = None,
    since: Annotated[
        int | None, Option(metavar="RUN", help="Only the changes after this run.")
    ] = None,
    exact: Annotated[
        bool, Option("--exact", help="In .csv, leave text that a spreadsheet would run as it is.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the release to a file."""
    with reported(as_json):
        is_piped = str(file) == "-"
        if is_piped and as_json:
            raise InputError("Standard output cannot take both the rows and --json. Name a file.")
        written = pgveil.export(
            job, file, database=database, partner=partner, since=since, exact=exact
        )
        if as_json:
            print_json(written)
            return
        tell, where = (note, "standard output") if is_piped else (say, written.file)
        tell(f"Wrote {written.rows:,} rows to {where}, from {written.database}.")
        tell(f"They are as of run {written.run}.")
        if written.guarded_cells:
            tell(
                f"{written.guarded_cells:,} cells that a spreadsheet would run as formulas now "
                "start with an apostrophe. --exact writes them as they are."
            )
