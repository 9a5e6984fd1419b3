"""`pgveil run`: read the source, choose victims, delete, verify, publish."""

from dataclasses import dataclass, replace
from pathlib import Path

from psycopg.types.json import Jsonb

from pgveil.database import whereabouts
from pgveil.job.model import Job
from pgveil.job.patterns import Brief, read_brief
from pgveil.operations.history import Entry, recorded
from pgveil.operations.session import JobPath, find_job, locked, open_session
from pgveil.progress import Clock, Listener
from pgveil.release import access, view
from pgveil.release.continuity import continued, has_tables
from pgveil.release.publish import Publication
from pgveil.release.reshape import reshape
from pgveil.release.verify import recount
from pgveil.store import records
from pgveil.store.load import refresh
from pgveil.store.policies import policy_hash
from pgveil.store.records import Loaded, Published
from pgveil.store.workspace import Workspace
from pgveil.summary import Summary


def run(
    job: JobPath,
    *,
    database: str | None = None,
    start_over: bool = False,
    progress: Listener | None = None,
) -> Summary:
    """Publish the release of a job file. On any error, the last release stands as it was."""
    clock = Clock(progress)
    spec, location = find_job(job, database)
    brief = read_brief(spec)
    with open_session(location) as session, locked(session.enrol(spec.name)) as workspace:
        _clear_aborted_rows(workspace)
        policy = policy_hash(workspace, spec, brief)
        with recorded(workspace, policy, clock) as entry, workspace.transaction():
            summary = _Run(workspace, spec, brief, entry).carry_out(
                session.database, policy, start_over
            )
            named = None if session.embedded else session.database
            summary.warnings += whereabouts.note_move(Path(job), spec.name, named)
            entry.finish(summary.outcome, summary.counts())
    return replace(summary, seconds=clock.seconds, phases=clock.phases)


def blank_summary(workspace: Workspace, database: str, brief: Brief, loaded: Loaded) -> Summary:
    counts = loaded.transactions, loaded.items, loaded.rows, loaded.skipped
    return Summary(
        workspace.name, database, view.view_name(workspace), brief.hide.strategy, *counts
    )


def _clear_aborted_rows(workspace: Workspace) -> None:
    """A run that died may have left dead index entries of rows that this one will hide."""
    last = workspace.execute("catalogue.runs", {"limit": 1}).fetchone()
    if last and last[3] not in ("published", "unchanged") and has_tables(workspace):
        workspace.worn |= {"release", "ledger"}
        workspace.vacuum()


@dataclass(frozen=True)
class _Run:
    """All of it happens in one transaction."""

    workspace: Workspace
    job: Job
    brief: Brief
    entry: Entry

    def carry_out(self, database: str, policy: str, start_over: bool) -> Summary:
        workspace, release = self.workspace, self.job.release
        access.check_roles(workspace, release)
        standing = records.published(workspace)
        if standing is None:
            view.check_name_is_free(workspace)
        loaded = refresh(workspace, self.job, self.entry.clock)
        past = None if start_over else continued(workspace, loaded)
        summary = blank_summary(workspace, database, self.brief, loaded)
        guests = view.readers_of(workspace).difference(standing.readers if standing else ())
        if standing:
            summary.warnings += view.check_unedited(workspace, standing)
            reshape(workspace, standing, start_over)
        if not workspace.has("ledger"):  # now, for the check to see its default privileges
            workspace.execute("victims.create_ledger")
        summary.warnings += access.check_readers(workspace, release)
        if past and _is_current(past, loaded, policy):
            summary.recall(past.effect)
            summary.outcome = "unchanged"
        else:
            if past is None:
                summary.warnings.append(_new_ledger(database, standing))
            self._publish(summary, loaded, past and records.published(workspace))
        if view.definition(workspace) is None:
            view.define(workspace)
        view.open_to(workspace, release.grant, guests)
        return summary

    def _publish(self, summary: Summary, loaded: Loaded, past: Published | None) -> None:
        from pgveil.operations.choosing import Chooser  # NumPy, which an idle night does not need

        workspace, clock, run = self.workspace, self.entry.clock, self.entry.run
        chooser = Chooser(workspace, self.job, self.brief, loaded, past, clock)
        chooser.adopt(chooser.decide(self.brief.hide.strategy), summary)
        publication = Publication(workspace, past)
        with clock.phase("delete"):
            rows = publication.stage()
        with clock.phase("verify"):
            supports = recount(workspace, chooser.installed, rows)
        summary.patterns = [
            replace(pattern, support_after=support)
            for pattern, support in zip(summary.patterns, supports, strict=True)
        ]
        with clock.phase("publish"):
            summary.inserted, summary.removed = publication.write(run, loaded.rows)
        workspace.execute(
            "catalogue.save_release", {"run": run, "effect": Jsonb(summary.lasting())}
        )
        summary.outcome = "published"


def _is_current(past: Published, loaded: Loaded, policy: str) -> bool:
    then = past.source_digest, past.shape, past.policy_hash
    return not past.stale and then == (loaded.digest, loaded.shape, policy)


def _new_ledger(database: str, standing: Published | None) -> str:
    if standing:
        return (
            "Starting over with a new ledger. Old and new copies of the release together reveal "
            "the patterns."
        )
    return (
        f"Starting a new ledger in {database}. Back it up: without it, a later release and this "
        "one together reveal the patterns."
    )
