"""A second connection, on which a job's first run uses a second core.

It sees only what is committed. Until a job has published, nobody reads its tables and the next run
would discard them, so the run may commit them as it goes.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import psycopg

from pgveil.catalogue.releases import last_release
from pgveil.database.session import Session, open_session
from pgveil.dataset.dataset import Dataset
from pgveil.errors import DatabaseError


@contextmanager
def meanwhile(dataset: Dataset, work: Callable[[Dataset], object]) -> Iterator[None]:
    """Have the work done by the end of the block. Neither may need the other's result."""
    with ExitStack() as stack:
        second = None
        if last_release(dataset.job) is None:
            with suppress(DatabaseError):  # the job's role may be allowed only one
                second = stack.enter_context(open_session(dataset.job.session.location))
        if second is None:
            work(dataset)
        else:
            stack.enter_context(_beside(dataset, second, work))
        yield


@contextmanager
def _beside(dataset: Dataset, second: Session, work: Callable[[Dataset], object]) -> Iterator[None]:
    _commit(dataset)
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(work, replace(dataset, job=replace(dataset.job, session=second)))
        try:
            yield
            _commit(dataset)  # the work may be waiting for one of this transaction's locks
            done.result()
        finally:
            while not done.done():
                with suppress(psycopg.Error, TimeoutError):
                    second.connection.cancel_safe()
                    done.result(timeout=0.1)


def _commit(dataset: Dataset) -> None:
    dataset.execute("job.make_private")
    dataset.execute("session.commit_and_go_on")
    if dataset.cluster:
        dataset.cluster.begin()
