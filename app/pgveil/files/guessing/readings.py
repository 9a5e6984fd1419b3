"""The readings that `init` offers for a file, each tried on the whole of it."""

from dataclasses import replace

from pgveil.errors import InputError
from pgveil.files.faults import EmptyError, fault
from pgveil.files.formats.workbook import sheet_names
from pgveil.files.guessing.first_load import JOINED, Watch
from pgveil.files.guessing.guess import NO_COLUMNS, Guess, guess_file
from pgveil.files.preview import Reading, preview
from pgveil.files.reader import read_settled
from pgveil.files.rows import NULLS
from pgveil.job.source import Source


def file_readings(source: Source) -> list[Reading]:
    """Of several sheets, those count that have something to mine, or the columns of such a one."""
    found, errors = [], []
    names: list[str | None] = [*sheet_names(source.path)] if source.sheet is None else []
    for sheet in names or [source.sheet]:
        try:
            if not (guesses := guess_file(source.with_keys(sheet=sheet), whole=True)):
                raise fault(source.path, NO_COLUMNS)
            found += [_tried(source, guess) for guess in guesses]
        except InputError as error:
            errors.append(error)
    columns = {one.source.named_columns for one in found if one.preview.has_patterns}
    alike = [one for one in found if one.source.named_columns in columns]
    sheets = {one.source.sheet for one in alike if one.preview.rows > one.preview.transactions}
    faults = [error for error in errors if not isinstance(error, EmptyError)]
    if not sheets and (faults or not found):
        raise (faults or errors)[0]
    return [one for one in found if one.source.sheet in sheets] or found


def _tried(given: Source, guess: Guess) -> Reading:
    source = guess.source
    with read_settled(source) as lines:
        watch = Watch(lines)
        seen = preview(lines)
    null = {*(source.null or ()), *watch.key_markers, *NULLS.intersection(lines.items)}
    amended = source.with_keys(null=tuple(sorted(null)))  # there may be markers beyond the sample
    if source.item in lines.items:  # files that were joined end to end repeat their header
        amended = amended.with_keys(ignore=(source.item,))
    if amended != source:
        return _tried(given, replace(guess, source=amended))
    cell = watch.joined_cell(given, source)
    doubt = cell and f"In this file, {JOINED} The cell reads {cell[:80]!r}."
    return Reading(source, seen, guess.unused, doubt or guess.doubt)
