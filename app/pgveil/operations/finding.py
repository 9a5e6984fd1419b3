"""From what the user names to a job, its database and its release."""

import os
from fnmatch import fnmatch
from pathlib import Path

from pgveil.catalogue import jobs
from pgveil.catalogue.releases import ReleaseRecord, last_release
from pgveil.database import job_notes
from pgveil.database.location import Location, locate
from pgveil.database.session import Session
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.job.file import read_job
from pgveil.job.model import Job
from pgveil.release.pool import Pool
from pgveil.release.view import View, views_of
from pgveil.suggest import nearest, some

JobPath = str | os.PathLike[str]


def find_job(path: JobPath, database: str | None, **hide: str | None) -> tuple[Job, Location]:
    job = read_job(Path(path), **hide)
    location = locate(database, job.database)
    if location.embedded and database is None and job.database is None:
        job_notes.refuse_fallback(list(filter(None, [job_notes.read(Path(path), job.name)])))
    return job, location


def find_name(job: JobPath | None, database: str | None) -> tuple[str | None, Location]:
    """For commands that also take a bare name, since the job file may be gone."""
    if job is None:
        return None, locate(database, None)
    if os.path.isfile(job) or Path(job).suffix == ".toml":  # noqa: PTH113 - pathlib's can raise
        found, location = find_job(job, database)
        return found.name, location
    location = locate(database, None)
    if location.embedded and database is None:
        job_notes.refuse_fallback(job_notes.named(str(job)))
    return str(job), location


def find_release(session: Session, name: str) -> tuple[Dataset, ReleaseRecord]:
    for job in jobs.find(session, name):
        if release := last_release(job):
            return Dataset(job, release.shape), release
    raise InputError(f'The job "{name}" has no release in {session.database}. Run it first.')


def find_view(dataset: Dataset, partner: str | None) -> View:
    """A partner's view. Without a partner, all that the job has published."""
    views, job = {view.name: view for view in views_of(dataset)}, dataset.job.name
    partners = [name for name, view in views.items() if view.slice]
    if partner is not None and partner not in partners:
        advice = nearest(partner, partners) or f"It has {some(partners) or 'none'}."
        raise InputError(f'The last run of "{job}" left no partner "{partner}". {advice}')
    view = Pool(dataset, job) if partners and partner is None else views[partner or job]
    for one in view.parts():
        if one.definition() is None:
            raise InputError(f"The view {one.full_name()} was dropped. Run the job to restore it.")
    return view


def refuse_overwriting(output: Path, path: JobPath, job: Job) -> None:
    inputs = filter(
        None, (Path(path), *(one.file for one in (job.source, job.hide, job.products) if one))
    )
    source = job.source
    is_beside = (
        source.file and source.is_folder and output.resolve().parent == source.path.resolve().parent
    )
    if is_beside and fnmatch(output.name, source.path.name):
        raise InputError(
            f"The job would read {output} as a part of its source. Write it elsewhere."
        )
    if output.exists() and any(one.exists() and output.samefile(one) for one in inputs):
        raise InputError(f"The job reads {output}. Write to another file.")
