"""Loading a file whose rows have keys. It is staged whole, then compared as a table is."""

from collections.abc import Iterator

import numpy as np

from pgveil.files.lines import Lines
from pgveil.progress import Clock
from pgveil.sources import copy_format
from pgveil.sources.keyed_lines import load_lines
from pgveil.sources.writer import Writer


def load_keyed_file(writer: Writer, lines: Lines, clock: Clock) -> int:
    """Return the number of lines that are skipped."""
    dataset = writer.dataset
    dataset.execute("source.create_incoming")
    for data in copy_format.ahead(_as_text(lines)):
        with dataset.copy("source.copy_incoming") as copying:
            copying.write(data)
        clock.advance(lines.progress)
    dataset.execute("source.analyze_incoming")
    load_lines(writer, dataset.field("tmp.incoming"))
    return lines.skipped


def _as_text(lines: Lines) -> Iterator[bytes]:
    items: list[str] = []
    position = 0
    for batch in lines.batches:
        items += copy_format.escaped(lines.items[len(items) :])
        positions = map(str, range(position, position := position + len(batch.sizes)))
        groups = map("\t".join, zip(positions, *map(copy_format.escaped, batch.keys), strict=True))
        yield copy_format.text(
            np.fromiter(groups, dtype=object).repeat(batch.sizes).tolist(),
            map(items.__getitem__, batch.items.tolist()),
            *map(copy_format.escaped, batch.columns),
        )
