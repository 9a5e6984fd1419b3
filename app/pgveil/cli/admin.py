"""`pgveil sql`, `pgveil purge`, `pgveil drop` and `pgveil db`."""

from typing import Annotated

import typer
from typer import Argument, Option

from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Job, Json, LogSql
from pgveil.cli.terminal import ask, can_ask, note, print_json, say, table, warn
from pgveil.suggest import counted
lazy from pgveil.catalogue.migrate import upgrade_script
lazy from pgveil.database.embedded import server as embedded
lazy from pgveil.database.prompt import prompt
lazy from pgveil.operations import administer
lazy from pgveil.operations.drop import drop as drop_job
lazy from pgveil.operations.finding import find_name
lazy from pgveil.operations.purge import purge as purge_job

db = typer.Typer(help="Migrate the database, or manage the embedded server.", no_args_is_help=True)
_OptionalJob = Annotated[str | None, Argument(metavar="[JOB]", help="Use this job's database.")]


def sql(
    job: _OptionalJob = None,
    command: Annotated[
        str | None, Option("--command", "-c", metavar="SQL", help="Run this and leave.")
    ] = None,
    database: Database = None,
    as_json: Json = False,
) -> None:
    """Open a SQL prompt, or run one statement."""
    with reported(as_json):
        _, location = find_name(job, database)
        if command is None:
            note(f"Database: {location.description}")
            raise typer.Exit(prompt(location))
        answer = administer.ask(location, command)
        if as_json:
            print_json(answer)
            return
        note(f"Database: {answer.database}")
        if answer.columns:
            rows = [[cell if cell is None else str(cell) for cell in row] for row in answer.rows]
            table(answer.columns, rows, None)
        else:
            say(answer.status or "")


def drop(
    job: Annotated[str, Argument(metavar="JOB", help="A job's file or name.")],
    database: Database = None,
    log_sql: LogSql = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Remove a job's view, tables and history, and forget its ledger."""
    with reported(as_json):
        dropped = drop_job(job, database=database, confirm=lambda question: yes or ask(question))
        warn(dropped.warnings)
        if as_json:
            print_json(dropped)
        else:
            say(f'Dropped the job "{dropped.job}" from {dropped.database}, and forgot its ledger.')


def purge(
    job: Job,
    database: Database = None,
    log_sql: LogSql = None,
    older_than: Annotated[
        int, Option(metavar="DAYS", help="Only those that left at least so many days ago.")
    ] = 0,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask, even on a terminal.")] = False,
    as_json: Json = False,
) -> None:
    """Erase what the ledger holds of transactions that have left the source."""
    with reported(as_json):
        confirm = ask if can_ask() and not yes else None
        purged = purge_job(job, database=database, older_than=older_than, confirm=confirm)
        warn(purged.warnings)
        if as_json:
            print_json(purged)
            return
        say(f"Database: {purged.database}")
        say(
            f"Erased from the ledger: {counted(purged.transactions, 'transaction')} that had left "
            f"the source, with {counted(purged.victims, 'victim')}."
        )
        if purged.transactions:
            say(purged.gives_up)


@db.command()
def upgrade(
    job: _OptionalJob = None,
    database: Database = None,
    log_sql: LogSql = None,
    script: Annotated[bool, Option("--sql", help="Print the DDL and connect to nothing.")] = False,
    since: Annotated[
        str | None, Option(metavar="REVISION", help="With --sql: the database's revision, if any.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Create or migrate pgveil's catalogue. A run does this by itself."""
    with reported(as_json):
        if script:
            text = f"BEGIN;\n\n{upgrade_script(since)}COMMIT;"
            print_json({"sql": text}) if as_json else print(text)
            return
        done = administer.upgrade(find_name(job, database)[1])
        print_json(done) if as_json else say(f"{done.database} is at revision {done.revision}.")


@db.command()
def start(as_json: Json = False) -> None:
    """Keep the embedded server running until `db stop`, and print its URL."""
    with reported(as_json):
        _show_server(embedded.start(), as_json)


@db.command()
def stop(as_json: Json = False) -> None:
    """Stop the embedded server, once no command is using it."""
    with reported(as_json):
        embedded.stop()
        _show_server(embedded.status(), as_json)


@db.command()
def status(as_json: Json = False) -> None:
    """Print the embedded server's URL, if it is running."""
    with reported(as_json):
        _show_server(embedded.status(), as_json)


def _show_server(url: str | None, as_json: bool) -> None:
    if as_json:
        print_json({"running": url is not None, "url": url})
    else:
        say(url or "The embedded server is stopped.")
