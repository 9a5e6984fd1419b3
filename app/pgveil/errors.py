"""Every failure that pgveil can explain."""


class PgveilError(Exception):
    """The root of pgveil's errors.

    `str(error)` is safe for a scheduler's log. `error.named` says the same with the names of
    pattern items, which are the secret.
    """

    def __init__(self, message: str, *, named: str | None = None) -> None:
        super().__init__(message)
        self.named = named or message


class DatabaseError(PgveilError):
    """The database could not be reached, or refused."""


class InputError(PgveilError):
    """The job, its source or an option cannot be used as it is."""


class GuaranteeError(PgveilError):
    """Going on would break a guarantee, so nothing was published."""


class AlreadyRunningError(PgveilError):
    """Another process is working on the same job."""
