"""The tables or the file that a release comes from, and the other jobs that release them."""

from dataclasses import dataclass

from psycopg import errors

from pgveil.job.model import Job
from pgveil.store.records import Loaded, Published
from pgveil.store.relations import find_relation
from pgveil.store.workspace import Workspace


@dataclass(frozen=True)
class Origins:
    now: list[str]
    before: list[str]  # of the last release
    shared: list[str]  # a clause for each new origin that another job releases too
    filtered: list[str]  # the tables whose row-level security applies to the job's role

    @property
    def are_all_new(self) -> bool:
        return set(self.now).isdisjoint(self.before)


def find(
    workspace: Workspace, job: Job, loaded: Loaded, last: Published | None, *, claim: bool
) -> Origins:
    """Call it right after the load. With `claim`, the origins are recorded as the job's."""
    tables = _tables(workspace, job)
    now = [str(job.source.file.resolve())] if job.source.file else sorted(tables)
    before = [origin for (origin,) in workspace.execute("catalogue.origins")]
    on_record = last is None or last.job_file is not None
    wanted = {
        "origins": [origin for origin in now if on_record and origin not in before],
        "digest": None if last else loaded.digest,
    }
    shared = [
        f'the job "{name}" releases {origin} too'
        for name, origin in workspace.execute("catalogue.jobs_on_origins", wanted)
    ]
    if claim and not _claim(workspace, now) and on_record:
        shared.append("another job has just released this source too")
    return Origins(now, before, shared, [name for name, filtered in tables.items() if filtered])


def _tables(workspace: Workspace, job: Job) -> dict[str, bool]:
    if job.source.file:
        return {}
    harmless = {find_relation(workspace, name)[0] for name in job.release.may_read}
    found = workspace.execute("source.tables", {"view": workspace.name})
    return {name: filtered for oid, name, filtered in found if oid not in harmless}


def _claim(workspace: Workspace, origins: list[str]) -> bool:
    """False if a run that this one's snapshot cannot see has got there first."""
    try:
        with workspace.connection.transaction():
            workspace.execute("catalogue.save_origins", {"origins": origins, "may_be_first": True})
    except errors.UniqueViolation:
        workspace.execute("catalogue.save_origins", {"origins": origins, "may_be_first": False})
        return False
    return True
