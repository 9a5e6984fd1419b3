"""Every failure that pgveil can explain."""

from collections.abc import Sequence
from dataclasses import dataclass, field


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


@dataclass(frozen=True)
class Hold:
    """A reason for a person to look at a run before it publishes."""

    reason: str
    message: str  # safe for a log
    detail: str = field(default="", repr=False)  # a sentence that names items

    def text(self, names: bool) -> str:
        return f"{self.message} {self.detail}".rstrip() if names else self.message

    def as_json(self, names: bool) -> dict[str, str]:
        return {"reason": self.reason, "message": self.text(names)}


class HeldError(PgveilError):
    """The run published nothing. It goes ahead if it is repeated with `approve=error.approval`."""

    def __init__(self, holds: Sequence[Hold], approval: str, warnings: Sequence[str] = ()) -> None:
        self.holds, self.approval, self.warnings = list(holds), approval, list(warnings)
        safe, named = (
            " ".join(["The run is held, and nothing was published.", *texts, self.advice])
            for texts in ([hold.text(names) for hold in holds] for names in (False, True))
        )
        super().__init__(safe, named=named)

    @property
    def advice(self) -> str:
        return f"If that is as it should be, run the job with --approve {self.approval}."

    def __reduce__(self) -> tuple[type[HeldError], tuple[object, ...]]:
        """Schedulers pickle a task's error."""
        return type(self), (self.holds, self.approval, self.warnings)
