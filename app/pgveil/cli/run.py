"""`pgveil run` and `pgveil plan`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import pgveil
from pgveil.cli import summaries
from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Job, Json, LogSql
from pgveil.cli.terminal import ask, can_ask, note, note_holds, progress, warn
from pgveil.errors import HeldError
from pgveil.summary import Summary


def run(
    job: Job,
    database: Database = None,
    log_sql: LogSql = None,
    start_over: Annotated[
        bool,
        Option("--start-over", help="Forget the ledger. Old and new copies then reveal patterns."),
    ] = False,
    full: Annotated[bool, Option("--full", help="Compare and recount all the data.")] = False,
    approve: Annotated[
        str | None, Option(metavar="CODE", help="Go ahead despite the holds with this code.")
    ] = None,
    show_names: Annotated[
        bool, Option("--show-names", help="Name items even where the output is not a terminal.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Read the source, delete victims, verify, and publish the view."""

    def attempt(code: str | None) -> Summary:
        with progress() as listener:
            return pgveil.run(
                job,
                database=database,
                start_over=start_over,
                full=full,
                approve=code,
                progress=listener,
            )

    with reported(as_json, show_names):
        try:
            summary = attempt(approve)
        except HeldError as held:
            if not can_ask():
                raise
            warn(held.warnings)
            note_holds(held.holds, names=True)
            if not ask("Publish all the same?"):
                if not as_json:  # they have just been shown
                    held.holds, held.warnings = [], []
                raise
            summary = attempt(held.approval)
        summaries.show(summary, as_json, show_names or sys.stdout.isatty())


def plan(
    job: Job,
    database: Database = None,
    log_sql: LogSql = None,
    below: Annotated[
        str | None, Option(metavar="N|P%|chance", help="In place of hide.below.")
    ] = None,
    strategy: Annotated[str | None, Option(help="In place of hide.strategy.")] = None,
    compare: Annotated[bool, Option("--compare", help="Try every strategy.")] = False,
    start_over: Annotated[bool, Option("--start-over", help="Plan as if no ledger.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page to sign.")] = None,
    show_names: Annotated[bool, Option("--show-names/--no-names", help="Name items.")] = True,
    as_json: Json = False,
) -> None:
    """Show what a run would delete. Nothing changes that a reader sees."""
    with reported(as_json, show_names):
        with progress() as listener:
            summary = pgveil.plan(
                job,
                database=database,
                below=below,
                strategy=strategy,
                compare=compare,
                start_over=start_over,
                html=html,
                progress=listener,
            )
        summaries.show(summary, as_json, show_names)
        if html:
            note(f"Wrote {html}. It names the patterns: keep it confidential.")
