"""The rows that a guess rests on, and the keys that they need to be read at all."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, zip_longest

from pgveil.files.formats.delimited import QuotingError
from pgveil.files.formats.grid import open_grid
from pgveil.files.rows import NULLS, Chunk
from pgveil.job.source import Source

_QUOTED = re.compile('"([^"]*|.*")')  # the file does quote its cells
_CELLS = 600_000


def read_sample(source: Source, whole: bool) -> tuple[Source, Chunk]:
    """The top of the file. With `whole`, stretches from all over it, which settle `quoting`."""
    try:
        sample = _read(source, whole)
    except QuotingError:
        if not whole or source.quoting != "csv":
            raise
        for other in (source.with_keys(quoting=quoting) for quoting in ("backslash", "none")):
            with suppress(QuotingError):
                cells = chain.from_iterable(_read(other, whole).rows)
                if other.quoting != "none" or not any(map(_QUOTED.fullmatch, cells)):
                    return read_sample(other, whole)
        raise
    blanked = sample.without_nulls((*NULLS, *source.ignore))
    return source.with_keys(null=source.null or _markers(sample)), blanked


def _read(source: Source, whole: bool) -> Chunk:
    with open_grid(source.with_keys(transaction=(), item=None)) as grid:
        chunks, step = [grid.head], 1
        for number, chunk in enumerate(grid.tail if whole else ()):
            chunks += [chunk] * (number % step == 0)
            if sum(len(c.rows) * len(c.rows[0]) for c in chunks[1:] if c.rows) > _CELLS:
                chunks, step = chunks[::2], 2 * step
    rows = [row for chunk in chunks for row in chunk.rows]
    return replace(grid.head, rows=rows, numbers=[n for chunk in chunks for n in chunk.numbers])


def _markers(sample: Chunk) -> tuple[str, ...]:
    """Among codes such as EU and US, NA is one of them."""
    found: set[str] = set()
    for values in map(set, islice(zip_longest(*sample.rows, fillvalue=""), 200)):
        has_codes = any(re.fullmatch("[A-Z]{2}", value) for value in values - NULLS)
        found |= values & NULLS - ({"NA"} if has_codes else set())
    return tuple(sorted(found))
