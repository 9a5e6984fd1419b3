"""The readings that `init` offers for a file or a table, each tried on the data."""

from dataclasses import dataclass, replace
from pathlib import Path

from psycopg.sql import SQL, Identifier

from pgveil.database.location import locate
from pgveil.database.relations import find_relation
from pgveil.database.session import open_session
from pgveil.database.statements import listed
from pgveil.errors import InputError
from pgveil.files.faults import EmptyError, fault
from pgveil.files.formats.grid import Grid
from pgveil.files.formats.workbook import sheet_names
from pgveil.files.guessing.first_load import JOINED, Watch
from pgveil.files.guessing.guess import Guess, guess_file, guess_table
from pgveil.files.guessing.spellings import NULLS
from pgveil.files.layouts.order_lines import read_order_lines
from pgveil.files.preview import Preview, preview
from pgveil.files.reader import read_settled
from pgveil.files.rows import Chunk
from pgveil.job.source import Source

_NO_COLUMNS = (
    "this is a table, but it is unclear which columns are the transaction and the item. "
    "Name them with --transaction and --item."
)


@dataclass(frozen=True)
class Reading:
    source: Source
    preview: Preview
    unused: tuple[str, ...]  # the columns that are neither key nor item
    notes: tuple[str, ...] = ()
    doubt: str | None = None  # a person must accept this reading, even if there is no other


def file_readings(source: Source) -> list[Reading]:
    """Of several sheets, those count that have something to mine, or the columns of such a one."""
    names = sheet_names(source.path) if source.sheet is None else []
    sheets: list[str | None] = [*names] or [source.sheet]
    found, errors = {}, {}
    for sheet in sheets:
        try:
            found[sheet] = _sheet_readings(source.with_keys(sheet=sheet))
        except InputError as error:
            errors[sheet] = error
    faults = [error for error in errors.values() if not isinstance(error, EmptyError)]
    likely = [one for sheet in found for one in found[sheet] if one.preview.has_patterns]
    columns = {one.source.named_columns for one in likely}
    chosen = [sheet for sheet in found if any(_is_like(one, columns) for one in found[sheet])]
    if not chosen and (faults or not found):
        raise [*faults, *errors.values()][0]
    readings = []
    for sheet in chosen or found:
        others = ", ".join(str(other) for other in sheets if other != sheet)
        notes = (f"Sheets that are not read: {others}.",) if others else ()
        readings += [replace(one, notes=one.notes + notes) for one in found[sheet]]
    return readings


def _is_like(reading: Reading, columns: set[tuple[str, ...]]) -> bool:
    seen = reading.preview
    return reading.source.named_columns in columns and seen.rows > seen.transactions


def _sheet_readings(source: Source) -> list[Reading]:
    guesses = guess_file(source, whole=True)
    if not guesses:
        raise fault(source.path, _NO_COLUMNS)
    return [_tried(source, guess) for guess in guesses]


def _tried(given: Source, guess: Guess) -> Reading:
    source = guess.source
    with read_settled(source) as lines:
        watch = Watch(lines)
        seen = preview(lines)
    null = tuple(
        sorted({*(source.null or ()), *watch.key_markers, *NULLS.intersection(lines.items)})
    )
    if null != source.null:  # there are markers beyond the sample
        return _tried(given, replace(guess, source=source.with_keys(null=null)))
    if source.item in lines.items:  # files that were joined end to end repeat their header
        return _tried(given, replace(guess, source=source.with_keys(ignore=(source.item,))))
    cell = watch.joined_cell(given, source)
    doubt = cell and f"In this file, {JOINED} The cell reads {cell[:80]!r}."
    return Reading(source, seen, guess.unused, doubt=doubt)


def table_readings(source: Source, database: str | None) -> tuple[list[Reading], str]:
    """The readings of the table's first rows, and the database."""
    assert source.table
    with open_session(locate(database, None)) as session, session.connection.transaction():
        relation = find_relation(session, source.table)
        names = list(relation.columns)
        texts = listed(Identifier(name) + SQL("::pg_catalog.text") for name in names)
        with session.as_user():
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
        readings.append(Reading(one, seen, guess.unused, (note,)))
    if not readings:
        raise fault(sample.path, _NO_COLUMNS)
    return readings, session.database
