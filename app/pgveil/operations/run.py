"""`pgveil run`: read the source, choose victims, delete, verify, publish."""

from dataclasses import dataclass, replace
from pathlib import Path

from psycopg.types.json import Jsonb

from pgveil.database import job_notes
from pgveil.errors import HeldError
from pgveil.job.model import Job
from pgveil.job.patterns import Brief, read_brief
from pgveil.operations.history import Entry, recorded
from pgveil.operations.session import JobPath, Session, find_job, locked, open_session
from pgveil.progress import Clock, Listener
from pgveil.release import access, origins, view
from pgveil.release.continuity import continued, has_tables
from pgveil.release.holds import Review
from pgveil.release.publish import Publication
from pgveil.release.reshape import freeze, is_rewritten, reshape
from pgveil.release.verify import recount
from pgveil.store import effect, records
from pgveil.store.load import loading
from pgveil.store.policies import policy_hash
from pgveil.store.records import Loaded, Published
from pgveil.store.workspace import Workspace
from pgveil.summary import Summary


def run(
    job: JobPath,
    *,
    database: str | None = None,
    start_over: bool = False,
    approve: str | None = None,
    progress: Listener | None = None,
) -> Summary:
    """Publish the release of a job file. On any error, the last release stands as it was.

    `approve` is the code of a `HeldError`, or of a plan with the same holds.
    """
    clock, job_file = Clock(progress), Path(job).resolve()
    spec, location = find_job(job, database)
    brief = read_brief(spec)
    with open_session(location) as session, locked(session.enrol(spec.name)) as workspace:
        _clear_aborted_rows(workspace)
        policy = policy_hash(workspace, spec, brief)
        with recorded(workspace, policy, clock) as entry:
            access.check_roles(workspace, spec.release)
            if records.published(workspace) is None:
                view.check_name_is_free(workspace)
            with loading(workspace, spec, clock, start_over=start_over) as loaded:
                summary = blank_summary(workspace, session.database, brief, loaded)
                summary.warnings = entry.warnings
                work = _Run(workspace, spec, job_file, brief, policy, entry, start_over, approve)
                work.carry_out(summary, loaded)
                summary.warnings += _moved(job_file, spec.name, session)
                entry.finish(summary)
                release = records.published(workspace)
        assert release
        ledger = job_notes.ledger_id(workspace.secret)
        summary.warnings += job_notes.record(
            job_file, spec.name, session.noted_as, ledger, release.published_at
        )
    return replace(summary, seconds=clock.seconds, phases=clock.phases)


def _moved(job_file: Path, name: str, session: Session) -> list[str]:
    note = job_notes.read(job_file, name)
    if note is None or note.database == session.noted_as:
        return []
    return [
        f"The job last ran on {note.database}. A ledger knows only its own database's releases."
    ]


def blank_summary(workspace: Workspace, database: str, brief: Brief, loaded: Loaded) -> Summary:
    counts = loaded.transactions, loaded.items, loaded.rows, loaded.skipped
    return Summary(
        workspace.name, database, view.view_name(workspace), brief.hide.strategy, *counts
    )


def _clear_aborted_rows(workspace: Workspace) -> None:
    """A run that died may have left dead index entries of rows that this one will hide."""
    last = workspace.execute("catalogue.runs", {"limit": 1}).fetchone()
    if last and last[3] not in ("published", "unchanged") and has_tables(workspace):
        workspace.worn |= {"release", "ledger", "departed"}
        workspace.vacuum()


@dataclass(frozen=True)
class _Run:
    """All of it happens in one transaction."""

    workspace: Workspace
    job: Job
    job_file: Path
    brief: Brief
    policy_hash: str
    entry: Entry
    start_over: bool
    approve: str | None

    def carry_out(self, summary: Summary, loaded: Loaded) -> None:
        workspace, release, start_over = self.workspace, self.job.release, self.start_over
        standing = records.published(workspace)
        past = None if start_over else continued(workspace, loaded)
        sources = origins.find(workspace, self.job, loaded, standing, claim=True)
        review = Review(workspace, self.job, self.job_file, loaded, standing, sources)
        guests = view.readers_of(workspace).difference(standing.readers if standing else ())
        rewritten = standing and is_rewritten(workspace, standing, start_over)
        if standing:
            summary.warnings += view.check_unedited(workspace, standing)
            reshape(workspace, standing, start_over)
        if not workspace.has("ledger"):
            workspace.execute("ledger.create")
            workspace.execute("ledger.create_departed")
        summary.warnings += access.check_readers(workspace, release)
        summary.warnings += access.check_publications(workspace)
        summary.holds = review.of_job()
        if past and _is_current(past, loaded, self.policy_hash) and not summary.holds:
            effect.recall(summary, past.effect)
            summary.outcome = "unchanged"
        else:
            self._publish(summary, review, past and records.published(workspace))
        if rewritten:
            freeze(workspace)
        if view.definition(workspace) is None:
            view.define(workspace)
        view.open_to(workspace, release.grant, guests, str(self.job_file))

    def _publish(self, summary: Summary, review: Review, past: Published | None) -> None:
        from pgveil.operations.choosing import Chooser  # NumPy, which an idle night does not need

        workspace, clock, run = self.workspace, self.entry.clock, self.entry.run
        loaded = review.loaded
        same_policy = bool(past and past.policy_hash == self.policy_hash)
        chooser = Chooser(workspace, self.job, self.brief, loaded, past, same_policy, clock)
        chooser.adopt(chooser.decide(self.brief.hide.strategy), summary)
        chooser.review(review, summary, self.policy_hash, self.start_over)
        if summary.approval not in (None, str(self.approve).strip().lower()):
            raise HeldError(summary.holds, str(summary.approval))
        if past is None:
            summary.warnings.insert(0, _new_ledger(summary.database, review.last))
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
        saved = {"run": run, "effect": Jsonb(effect.as_json(summary))}
        workspace.execute("catalogue.save_release", saved)
        same_input = past and past.source_digest == loaded.digest and not chooser.change
        same_output = not (summary.inserted or summary.removed or summary.holds)
        summary.outcome = "unchanged" if same_input and same_output else "published"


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
