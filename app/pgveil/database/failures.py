"""PostgreSQL's errors in pgveil's terms."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg import errors

from pgveil.errors import DatabaseError


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise explain(error) from None


def explain(error: psycopg.Error) -> DatabaseError:
    said = error.diag.message_primary or str(error).partition("\n")[0]
    if isinstance(error, errors.InsufficientPrivilege):
        return DatabaseError(
            f"The database refused: {said}. The job's role needs CREATE on the database (or to "
            "own the schemas pgveil and released) and SELECT on the source. Ask a DBA to GRANT it."
        )
    if isinstance(error, errors.DependentObjectsStillExist):
        dependents = "; ".join((error.diag.message_detail or "").splitlines())
        return DatabaseError(
            f"Nothing was changed, because {dependents}. pgveil never drops what others built: "
            "drop it yourself, try again, then create it anew."
        )
    if isinstance(error, psycopg.OperationalError):
        return DatabaseError(f"The database stopped the work: {said}. It is safe to try again.")
    if isinstance(error, psycopg.DataError | psycopg.IntegrityError):  # these quote values
        return DatabaseError(
            f"The database refused a value ({type(error).__name__}).",
            named=f"The database refused a value: {said}.",
        )
    return DatabaseError(f"The database refused: {said}.")
