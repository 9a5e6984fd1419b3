"""`pgveil audit`: what the published release costs, and what it still shows."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path

from pgveil.auditing.findings import Audit
from pgveil.auditing.metrics import assess
from pgveil.errors import GuaranteeError, InputError
from pgveil.job.model import Job
from pgveil.job.patterns import Brief, read_brief
from pgveil.job.spellings import aliases, match_spellings
from pgveil.job.thresholds import option, parse_percentage, parse_threshold
from pgveil.mining.baskets import Baskets
from pgveil.operations.session import JobPath, find_job, locked, open_session, refuse_overwriting
from pgveil.progress import Clock, Listener
from pgveil.release.view import view_name
from pgveil.store.baskets import read_both, read_release, released_names
from pgveil.store.load import intact, refresh
from pgveil.store.policies import checked_supports, policy_change, with_equal_spellings
from pgveil.store.records import Published
from pgveil.store.relations import SourceRewrittenError
from pgveil.store.workspace import Workspace


@dataclass(frozen=True)
class Audited:
    job: str
    database: str
    view: str
    published_at: datetime
    run_seconds: float
    warnings: list[str]
    findings: Audit


def audit(
    job: JobPath,
    *,
    database: str | None = None,
    min_support: int | str | None = None,
    min_confidence: str | None = None,
    html: str | PathLike[str] | None = None,
    progress: Listener | None = None,
) -> Audited:
    """Judge the view as it stands by the job file's targets. See `findings.passed`."""
    clock = Clock(progress)
    spec, location = find_job(job, database)
    brief = read_brief(spec)
    if html is not None:
        refuse_overwriting(Path(html), job, spec)
    threshold = option("support", min_support, parse_threshold) or spec.mining.min_support
    confidence = option("confidence", min_confidence, parse_percentage)
    with open_session(location) as session:
        workspace, release = session.released(spec.name)
        with locked(workspace), workspace.transaction():
            _, release = session.released(spec.name)  # a run may have ended since
            moved_on = not _has_source_of(release, workspace, spec, clock)
            workspace.shape = release.shape
            brief = with_equal_spellings(workspace, brief)
            supports = checked_supports(workspace, brief)
            change = policy_change(workspace, brief, supports, release.source_transactions)
            with clock.phase("read baskets"):
                source, released, names = _read(workspace, brief, supports, moved_on)
            view = view_name(workspace)
    if moved_on:
        raise _moved_on(assess(source, released, names, brief.policy, None))
    with clock.phase("audit"):
        confidence = confidence or spec.mining.min_confidence
        findings = assess(source, released, names, brief.policy, threshold, confidence)
    warnings = _warnings(findings, bool(change))
    seconds = round(sum(release.phases.values()), 3)
    if html is not None:
        from pgveil.auditing.page import write_page

        when = release.published_at
        write_page(
            findings, Path(html), job=spec.name, view=view, published_at=when, run_seconds=seconds
        )
    return Audited(
        spec.name, session.database, view, release.published_at, seconds, warnings, findings
    )


def _has_source_of(release: Published, workspace: Workspace, job: Job, clock: Clock) -> bool:
    """Whether the loaded source is, or can be made, the one that the release came from."""
    wanted = release.shape, release.source_digest
    loaded = intact(workspace)
    if loaded is None or (loaded.shape, loaded.digest) != wanted:
        with suppress(InputError, SourceRewrittenError), workspace.connection.transaction():
            loaded = refresh(workspace, job, clock)
    return loaded is not None and (loaded.shape, loaded.digest) == wanted


def _read(
    workspace: Workspace, brief: Brief, supports: dict[str, int], moved_on: bool
) -> tuple[Baskets, Baskets, list[str]]:
    released = released_names(workspace)
    spelt = aliases(brief, match_spellings(brief, dict.fromkeys(released, 0) | supports))
    if moved_on:
        baskets, names = read_release(workspace, spelt)
        return baskets, baskets, names
    return read_both(workspace, spelt, released)


def _moved_on(findings: Audit) -> InputError | GuaranteeError:
    situation = "The source has moved on since the last run, so the release's cost is unknown."
    if missed := [pattern.label for pattern in findings.patterns if not pattern.met]:
        return GuaranteeError(
            f"The release misses the targets of {', '.join(missed)}. {situation} Run the job."
        )
    return InputError(f"{situation} It meets its targets. Run the job, then audit it again.")


def _warnings(findings: Audit, policy_changed: bool) -> list[str]:
    warnings = []
    if policy_changed:
        warnings.append("The job file has changed since the last run. Its targets are today's.")
    if findings.invented_rows:
        warnings.append(
            f"The release has {findings.invented_rows:,} rows that the source lacks: someone has "
            "edited it. Run the job to mend it."
        )
    if findings.min_support is None:
        warnings.append("Set mining.min_support for the misses cost, the losses and the exposure.")
    return warnings
