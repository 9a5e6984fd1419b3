"""The readings that `init` offers for a table, each tried on its first rows."""

from pathlib import Path

from psycopg.sql import SQL, Identifier

from pgveil.database.location import locate
from pgveil.database.relations import find_relation, read_only
from pgveil.database.session import open_session
from pgveil.database.statements import listed
from pgveil.files.faults import fault
from pgveil.files.formats.grid import Grid
from pgveil.files.guessing.guess import NO_COLUMNS, guess_table
from pgveil.files.layouts.order_lines import read_order_lines
from pgveil.files.preview import Preview, Reading, preview
from pgveil.files.rows import Chunk
from pgveil.job.source import Source


def table_readings(source: Source, database: str | None) -> tuple[list[Reading], str]:
    """The readings of the table's first rows, and the database."""
    assert source.table
    with open_session(locate(database, None)) as session, session.connection.transaction():
        relation = find_relation(session, source.table)
        names = list(relation.columns)
        texts = listed(Identifier(name) + SQL("::pg_catalog.text") for name in names)
        with read_only(session, "The table or view"):
            found = session.execute("source.sample", columns=texts, relation=relation.name)
        rows = [[cell or "" for cell in row] for row in found]
    sample = Chunk(Path(source.table), rows, range(1, len(rows) + 1), 1)
    readings = []
    for guess in guess_table(source, names, sample):
        one = guess.source.with_keys(layout=None)
        seen = Preview(0, 0, 0, 0, [], [], has_patterns=False)
        if rows:
            grid = Grid(sample, iter(()))
            seen = preview(read_order_lines(grid, one.with_keys(header=tuple(names)), ()))
        note = f"The counts are those of {len(rows):,} lines of the table."
        readings.append(Reading(one, seen, guess.unused, guess.doubt, (note,)))
    if not readings:
        raise fault(sample.path, NO_COLUMNS)
    return readings, session.database
