"""One command at a time works on a job."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from pgveil.catalogue.jobs import StoredJob
from pgveil.dataset import migrate
from pgveil.dataset.dataset import Dataset
from pgveil.errors import AlreadyRunningError


@contextmanager
def locked(job: StoredJob) -> Iterator[Dataset]:
    dataset = Dataset(job)
    with dataset.connection.transaction():
        got_it = dataset.value("job.lock", {"token": secrets.randbits(31)})
    if not got_it:
        raise AlreadyRunningError(
            f'The job "{job.name}" is already running. Try again when it has finished.'
        )
    try:
        migrate.upgrade(dataset)
        yield dataset
    finally:
        with suppress(psycopg.Error):
            dataset.execute("job.unlock")
