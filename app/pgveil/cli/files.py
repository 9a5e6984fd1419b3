"""`pgveil export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pgveil
from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Job, Json, LogSql, Partner
from pgveil.cli.terminal import print_json, say


def export(
    job: Job,
    file: Annotated[Path, Argument(metavar="FILE", help="Ends in .csv, .dat or .parquet.")],
    database: Database = None,
    log_sql: LogSql = None,
    partner: Partner = None,
    exact: Annotated[
        bool, Option("--exact", help="In .csv, leave text that a spreadsheet would run as it is.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the release to a file."""
    with reported(as_json):
        written = pgveil.export(job, file, database=database, partner=partner, exact=exact)
        if as_json:
            print_json(written)
            return
        say(f"Wrote {written.rows:,} rows to {written.file}, from {written.database}.")
        if written.guarded_cells:
            say(
                f"{written.guarded_cells:,} cells that a spreadsheet would run as formulas now "
                "start with an apostrophe. --exact writes them as they are."
            )
