"""Errors that point to a place in a file."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pgveil.errors import InputError

NUL = "PostgreSQL cannot store a NUL character. Remove it."


class EmptyError(InputError):
    """The file, or the sheet, has no transactions."""


def fault(path: Path, message: str, line: int | None = None, *, detail: str = "") -> InputError:
    """`detail` may quote the file, so it goes only where items may be named."""
    plain = f"{path}: {message}" if line is None else f"{path}, line {line}: {message}"
    return InputError(plain, named=f"{plain} {detail}".rstrip())


def missing_extra(path: Path, extra: str) -> InputError:
    return fault(
        path,
        f"reading this format needs pgveil's {extra} extra. In pgveil's folder, run "
        f'`uv sync --extra {extra}` or `pip install ".[{extra}]"`.',
    )


@contextmanager
def open_file(path: Path) -> Iterator[BinaryIO]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise fault(path, "this is a folder or a device, not a file. Name a file.")
        file = path.open("rb")
    except FileNotFoundError:
        raise fault(path, "no such file. Check the path.") from None
    except OSError as error:
        raise fault(path, f"{error.strerror}. Check the path and its permissions.") from None
    with file:
        yield file
