"""The one place where errors become messages and exit codes."""

import logging
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

import typer

from pgveil.cli.terminal import note, note_holds, print_json, warn, while_read
from pgveil.errors import AlreadyRunningError, GuaranteeError, HeldError, InputError, PgveilError

EXIT_CODES: dict[type[BaseException], int] = {
    InputError: 2,
    GuaranteeError: 3,
    AlreadyRunningError: 4,
    HeldError: 5,
}


class _Terminated(KeyboardInterrupt):
    """psycopg cancels the running statement on a KeyboardInterrupt."""


@contextmanager
def reported(as_json: bool, names: bool = False) -> Iterator[None]:
    """Without `names`, only a terminal is told the items that an error concerns."""
    logging.getLogger("psycopg").disabled = True  # it would add its own account of a failure
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        with while_read(sys.stdout):  # for rows that are streamed to it
            yield
            sys.stdout.flush()
    except typer.Exit:
        raise
    except (Exception, KeyboardInterrupt) as error:
        code = _exit_code(error)
        if isinstance(error, HeldError):
            warn(error.warnings)
            note_holds(error.holds, names or sys.stderr.isatty())
            note(f"Error: The run is held, and nothing was published. {error.advice}")
        else:
            note(f"Error: {_message(error, names or sys.stderr.isatty())}")
        if as_json:
            print_json(_as_json(error, code, names or sys.stdout.isatty()))
        raise typer.Exit(code) from None
    finally:
        signal.signal(signal.SIGTERM, previous)


def _as_json(error: BaseException, code: int, names: bool) -> dict[str, object]:
    found: dict[str, object] = {"error": _message(error, names), "exit_code": code}
    if isinstance(error, HeldError):
        holds = [hold.as_json(names) for hold in error.holds]
        found |= {"outcome": "held", "holds": holds, "approval": error.approval}
        found["warnings"] = error.warnings
    return found


def _terminate(number: int, frame: FrameType | None) -> None:
    raise _Terminated


def _exit_code(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt):
        return 128 + (signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT)
    return next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), 1)


def _message(error: BaseException, names: bool) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. Work that had not been committed is undone."
    if isinstance(error, PgveilError):
        if names or error.named == str(error):
            return error.named
        return f"{error} (On a terminal, this message tells which.)"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = f": {error}" if names else ""
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"Unexpected {type(error).__name__} at {place}{detail}. Please report it."
