"""The `pgveil` command."""

import io
import sys
from typing import Annotated
lazy from importlib.metadata import version

import typer

from pgveil.cli import admin, audit, export, init, mine, run, status

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    init.init,
    mine.mine,
    run.plan,
    run.run,
    status.status,
    audit.audit,
    export.export,
    admin.sql,
    admin.purge,
    admin.drop,
):
    app.command()(command)
app.add_typer(admin.db, name="db")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pgveil {version('pgveil')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Share transactions without revealing which products sell together."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a scheduler's locale may lack an item's letters
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    app(prog_name="pgveil")
