"""PostgreSQL's errors in pgveil's terms."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg import errors

from pgveil.errors import DatabaseError, InputError, PgveilError

_RETRY = "It is safe to try again."
_SEE_LOG = "Ask a DBA to look in the server's log."
# By SQLSTATE, or else by its class.
_ADVICE = {
    "08": _RETRY,  # a lost connection
    "08P01": _SEE_LOG,
    "25006": "Name a database that takes writes, not a standby.",
    "25P03": _RETRY,
    "25P04": "Raise transaction_timeout for the job's role.",
    "40001": _RETRY,
    "40P01": _RETRY,
    "53100": "Free some space on the server's disk first.",
    "53200": "Give the server more memory, or raise the setting that its log names.",
    "53300": _RETRY,
    "53400": "Ask a DBA to raise that limit for the job's role.",
    "55006": _RETRY,  # an object is in use
    "55P03": _RETRY,  # a lock is taken
    "57014": "Unless someone cancelled it, raise statement_timeout for the job's role.",
    "57P01": _RETRY,
    "57P02": _RETRY,
    "57P03": _RETRY,
    "57P05": _RETRY,
}
# One SQLSTATE covers many limits, and the message may be in any language.
_INDEX_LIMITS = re.compile(r"\b(2704|8191)\b")
_WRAPAROUND_SOURCES = ("varsup.c", "multixact.c")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise explain(error) from None


def explain(error: psycopg.Error) -> PgveilError:
    said = error.diag.message_primary or str(error).partition("\n")[0]
    if isinstance(error, errors.InsufficientPrivilege):
        return DatabaseError(
            f"The database refused: {said}. The job's role needs CREATE on the database (or to "
            "own the schemas pgveil and released) and SELECT on the source. Ask a DBA to GRANT it, "
            "on a Citus cluster also on each worker."
        )
    if isinstance(error, errors.DependentObjectsStillExist):
        dependents = "; ".join((error.diag.message_detail or "").splitlines())
        return DatabaseError(
            f"Nothing was changed, because {dependents}. pgveil never drops what others built: "
            "drop it yourself, try again, then create it anew."
        )
    is_limit = (error.sqlstate or "").startswith("54")
    if is_limit and error.diag.source_file not in _WRAPAROUND_SOURCES:
        return _over_a_limit(said)
    if advice := _advice(error):
        return DatabaseError(f"The database stopped the work: {said}. {advice}")
    if isinstance(error, psycopg.DataError | psycopg.IntegrityError):  # these quote values
        return DatabaseError(
            f"The database refused a value ({type(error).__name__}).",
            named=f"The database refused a value: {said}.",
        )
    return DatabaseError(f"The database refused: {said}.")


def _over_a_limit(said: str) -> InputError:
    if _INDEX_LIMITS.search(said):
        return InputError(
            "A transaction's key and an item are together too long for a PostgreSQL index, which "
            "holds about 2,700 bytes. Use a shorter key in source.transaction, or product codes."
        )
    return InputError(
        f"The job is over a limit of PostgreSQL's: {said}. Use fewer or shorter columns, "
        "or a simpler source.query."
    )


def _advice(error: psycopg.Error) -> str | None:
    operational = isinstance(error, psycopg.OperationalError)
    if error.sqlstate is None:  # the server has gone without a word
        return _RETRY if operational else None
    known = _ADVICE.get(error.sqlstate) or _ADVICE.get(error.sqlstate[:2])
    return known or (_SEE_LOG if operational else None)
