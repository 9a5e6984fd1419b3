"""The file that `--log-sql` names."""

import logging
import os
import time
from pathlib import Path

from typer import BadParameter

from pgveil.cli.terminal import warn

_HEADING = b"-- The statements that pgveil ran, without their bound values.\n"


class _LogFile(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        logging.getLogger(record.name).removeHandler(self)
        warn([f"Could not write to {self.baseFilename}. The log of statements ends there."])


def start_log(path: Path | None) -> None:
    if path is None:
        return
    try:
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.seek(0)
            if file.read(len(_HEADING)) not in (b"", _HEADING):  # it may be the job or its source
                raise BadParameter(f"{path} exists and is no log of pgveil's. Name another file.")
            file.write(_HEADING + time.strftime("-- Started %Y-%m-%d %H:%M:%S %z\n\n").encode())
    except OSError as error:
        raise BadParameter(f"cannot write {path}: {error.strerror}") from None
    logger = logging.getLogger("pgveil.sql")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(_LogFile(path, encoding="utf-8"))
