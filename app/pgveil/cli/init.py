"""`pgveil init`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Json, LogSql
from pgveil.cli.terminal import can_ask, itemset, note, print_json, say, table
lazy from pgveil.operations.init import Initialized, source_lines
lazy from pgveil.operations.init import init as write_job

_ITEMS_SHOWN = 8  # of a transaction


def init(
    source: Annotated[str, Argument(metavar="SOURCE", help="A file, or a table or view.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Named after SOURCE if not.")
    ] = None,
    encoding: Annotated[str, Option(help="The file's encoding.")] = "utf-8",
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    transaction: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The key's column. Repeat it for several.")
    ] = None,
    item: Annotated[str | None, Option(metavar="COLUMN", help="The item's column.")] = None,
    reading: Annotated[
        int | None, Option(metavar="NUMBER", help="One of the readings that init has listed.")
    ] = None,
    database: Database = None,
    log_sql: LogSql = None,
    as_json: Json = False,
) -> None:
    """Guess how to read a source, show the reading, and write a job file with it."""
    with reported(as_json, names=True):
        written = write_job(
            source,
            output,
            database,
            encoding,
            sheet=sheet,
            transaction=transaction or (),
            item=item,
            reading=reading,
            choose=_choose if can_ask() else None,
        )
        if as_json:
            print_json(written)
        else:
            _show(written, has_database=database is not None)


def _choose(question: str, readings: Sequence[str]) -> int | None:
    note(question)
    for number, line in enumerate(readings, 1):
        note(f"  {number}. {line}")
    print("Which is right? Give its number, or nothing to stop: ", end="", file=sys.stderr)
    sys.stderr.flush()
    numbers = {str(number): number for number in range(1, len(readings) + 1)}
    return numbers.get(sys.stdin.readline().strip())


def _show(written: Initialized, *, has_database: bool) -> None:
    seen = written.preview
    if written.database:
        say(f"Database: {written.database}")
    for line in ("[source]", *source_lines(written.source), "", f"{seen.counts}.", *written.notes):
        say(line)
    say()
    first = [(", ".join(basket.key), _some(basket.items)) for basket in seen.first]
    table(["First transactions", "Items"], first)
    say()
    table(["Commonest items", "Transactions"], [(one.item, one.support) for one in seen.commonest])
    say()
    say(f"Wrote {written.file}. If this reading is right, try: pgveil mine {written.file}")
    if has_database:
        say("Give it the same --database, or set `database` in the job file.")


def _some(items: Sequence[str]) -> str:
    more = len(items) - _ITEMS_SHOWN
    return itemset(items[:_ITEMS_SHOWN]) + (f" + {more:,} more" if more > 0 else "")
