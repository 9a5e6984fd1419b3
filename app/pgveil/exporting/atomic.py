"""Files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pgveil.errors import InputError


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty file that takes the place of `path` if the block succeeds.

    A private file is its owner's alone. Any other has the permissions of the file it replaces.
    """
    try:
        target = _target(path)
        draft = target.with_name(f".pgveil-{secrets.token_hex(8)}.tmp")
        keeps_mode = not private and target.exists()
        draft.touch(0o600 if private or keeps_mode else 0o666, exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as file:
                if keeps_mode:
                    _copy_permissions(target, draft)
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Choose a file in a folder that exists, is yours to write in and has room."
        ) from error


def _target(path: Path) -> Path:
    """The file behind any link, so that the link survives."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file. Choose another name.")
    return target


def _copy_permissions(old: Path, new: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # only members may give a file to a group
            os.chown(new, -1, old.stat().st_gid)
    shutil.copymode(old, new)
