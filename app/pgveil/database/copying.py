"""The output of a COPY, in blocks."""

from collections.abc import Generator
from dataclasses import dataclass

from psycopg import errors, pq
from psycopg.abc import Buffer
from psycopg.sql import Composable

from pgveil.database.statements import Statements

BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class CopyBlock:
    """Whole rows, as COPY wrote them."""

    data: bytearray
    rows: int


def copy_blocks(reader: Statements, name: str, **parts: Composable) -> Generator[CopyBlock]:
    """Close it if it is not read to the end."""
    pgconn = reader.connection.pgconn
    buffered_row = pgconn.get_copy_data
    data, rows = bytearray(), 0
    row: Buffer
    with reader.copy(name, **parts) as copy:
        # Copy.read costs more than the server spends on a row, so it is only for waiting.
        while True:
            size, row = buffered_row(1)
            if size < 0:
                _finish(pgconn)
                break
            if size == 0 and not (row := copy.read()):
                break
            data += row
            rows += 1
            if len(data) >= BLOCK_BYTES:
                yield CopyBlock(data, rows)
                data, rows = bytearray(), 0
    if rows:
        yield CopyBlock(data, rows)


def _finish(pgconn: pq.abc.PGconn) -> None:
    """A COPY that fails half-way ends like any other; only its result tells."""
    for result in list(iter(pgconn.get_result, None)):
        if result.status != pq.ExecStatus.COMMAND_OK:
            raise errors.error_from_result(result)
