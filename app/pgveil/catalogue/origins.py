"""The tables or the file that each release comes from."""

from decimal import Decimal

import sqlalchemy as sa
from psycopg import errors

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.schema import jobs, origins, releases


def of_job(job: StoredJob) -> list[str]:
    return list(job.session.core(job.select(origins, origins.c.origin)).scalars())


def other_jobs(job: StoredJob, names: list[str], digest: Decimal | None) -> list[tuple[str, str]]:
    """Each job that releases one of these origins, and which.

    A release of pgveil 0.1.0 has no origin on record, so the digest of its content stands in.
    """
    by_name = sa.select(jobs.c.name, origins.c.origin).where(origins.c.origin.in_(names))
    by_content = sa.select(jobs.c.name, sa.literal("the same data")).where(
        releases.c.job_file.is_(None), releases.c.source_digest == digest
    )
    queries = by_name.join_from(jobs, origins), by_content.join_from(jobs, releases)
    both = sa.union(*(query.where(jobs.c.id != job.id) for query in queries))
    return sorted((row.name, row.origin) for row in job.session.core(both))


def save(job: StoredJob, names: list[str]) -> bool:
    """False if a run that this one's snapshot cannot see has just claimed one of them."""
    job.delete(origins, origins.c.origin.not_in(names))
    alone = True
    for name in sorted(set(names).difference(of_job(job))):
        claimed = sa.exists().where(origins.c.origin == name, origins.c.is_first)
        try:
            with job.session.connection.transaction():
                job.insert(origins, origin=name, is_first=sa.select(~claimed).scalar_subquery())
        except errors.UniqueViolation:
            job.insert(origins, origin=name, is_first=False)
            alone = False
    return alone
