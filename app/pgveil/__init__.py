"""Share transactions without revealing which products sell together."""

from importlib import import_module
from typing import TYPE_CHECKING

from pgveil.errors import (
    AlreadyRunningError,
    DatabaseError,
    GuaranteeError,
    HeldError,
    InputError,
    PgveilError,
)

__all__ = [
    "AlreadyRunningError",
    "DatabaseError",
    "GuaranteeError",
    "HeldError",
    "InputError",
    "PgveilError",
    "Summary",
    "audit",
    "export",
    "mine",
    "plan",
    "purge",
    "run",
    "status",
]

if TYPE_CHECKING:
    from pgveil.operations.audit import audit
    from pgveil.operations.export import export
    from pgveil.operations.mine import mine
    from pgveil.operations.plan import plan
    from pgveil.operations.purge import purge
    from pgveil.operations.run import run
    from pgveil.operations.status import status
    from pgveil.summary import Summary
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that each command loads only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'pgveil' has no attribute {name!r}")
        module = "summary" if name == "Summary" else f"operations.{name}"
        return getattr(import_module(f"pgveil.{module}"), name)
