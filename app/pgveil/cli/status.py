"""`pgveil status`."""

from typing import Annotated

from typer import Argument, Option

import pgveil
from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Json, LogSql
from pgveil.cli.summaries import say_source
from pgveil.cli.terminal import print_json, say, table
from pgveil.suggest import counted, some
lazy from pgveil.catalogue.runs import RunRecord
lazy from pgveil.operations.status import JobStatus


def status(
    job: Annotated[str | None, Argument(metavar="[JOB]", help="A job's file or name.")] = None,
    database: Database = None,
    log_sql: LogSql = None,
    runs: Annotated[int, Option(min=0, max=10**9, help="How many past runs to list.")] = 10,
    as_json: Json = False,
) -> None:
    """Show source counts, the current release and past runs."""
    with reported(as_json):
        found = pgveil.status(job, database=database, runs=runs)
        if as_json:
            print_json(found)
            return
        say(f"Database: {found.database}")
        for one in found.jobs:
            _show(one)
        if not found.jobs:
            subject = "This job has not" if job else "No job has"
            say(f"{subject} run here yet. {found.suggestion}".strip())


def _show(job: JobStatus) -> None:
    say()
    say(f"Job: {job.name}")
    if source := job.source:
        say_source(source.transactions, source.items, source.rows)
        if source.compared_at:
            say(f"Last full comparison: {source.compared_at:%Y-%m-%d %H:%M %Z}")
    if placed := job.distribution:
        say(
            f"Distributed by {placed.column}, in {counted(placed.shards, 'shard')}, and colocated "
            f"with {some(placed.colocated_with) or 'no table of yours'}"
        )
    if release := job.release:
        say(
            f"Release: {release.view}, from run {release.run} at "
            f"{release.published_at:%Y-%m-%d %H:%M %Z}, with {release.deletions:,} deletions"
            + ("" if release.current else "; it or its source has changed since")
        )
        if release.waiting_rows:
            say(f"Waiting for the product list: {counted(release.waiting_rows, 'row')}")
        if release.partners:
            rows = [
                (one.partner, ", ".join(one.readers) or "none granted", ", ".join(one.columns))
                for one in release.partners
            ]
            table(("Partner", "Readers", "Columns"), rows, None)
        else:
            say(f"Readers: {', '.join(release.readers) or 'none granted'}")
    else:
        say("Release: none")
    if job.runs:
        header = "Run", "Started", "Outcome", "Policy", "Rows", "New victims", "Seconds, or error"
        table(header, list(map(_row, job.runs)), None)
    shown: set[str] = set()  # a warning that every run repeats would bury the holds
    for run in job.runs:
        _remarks(run, [warning for warning in run.warnings if warning not in shown])
        shown.update(run.warnings)


def _remarks(run: RunRecord, warnings: list[str]) -> None:
    remarks = [f"Warning: {warning}" for warning in warnings]
    remarks += [f"Hold ({hold['reason']}): {hold['message']}" for hold in run.holds]
    if run.approved_at:
        remarks.append(f"Approved by {run.approved_by} at {run.approved_at:%Y-%m-%d %H:%M:%S %Z}.")
    elif run.approval:
        remarks.append(f"Its approval code was {run.approval}.")
    if remarks:
        say()
        say(f"Run {run.run}:")
    for remark in remarks:
        say(f"  {remark}")


def _row(run: RunRecord) -> tuple[object, ...]:
    counts = run.counts or {}
    phases = ", ".join(f"{name} {seconds:.1f}" for name, seconds in (run.phases or {}).items())
    head = run.run, f"{run.started_at:%Y-%m-%d %H:%M:%S}", run.outcome, run.policy_hash[:8]
    return *head, counts.get("rows"), counts.get("new_deletions"), run.error or phases
