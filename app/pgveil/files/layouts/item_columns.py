"""The header of a file in which the columns give the items their names."""

from collections import Counter
from collections.abc import Sequence

from pgveil import limits
from pgveil.files.faults import fault
from pgveil.files.formats.grid import Grid
from pgveil.files.header import UNNAMED_KEY, Header, is_unnamed
from pgveil.files.layouts.batches import column
from pgveil.files.layouts.vocabulary import TOO_LONG
from pgveil.files.rows import Chunk
from pgveil.job.source import Source


class ItemColumns:
    def __init__(self, grid: Grid, source: Source) -> None:
        head = grid.head
        header = grid.header(source) if source.header or source.transaction else Header.at(head, 0)
        self.header = header
        self.key_names = source.transaction or ((UNNAMED_KEY,) if source.row_numbers else ())
        self.keys = [0] if source.row_numbers else header.positions(head, source.transaction)
        self.ignored = {"", *map(str.strip, source.ignore)}
        others = [i for i in range(len(header.names)) if i not in self.keys]
        if others[:1] == [0] and is_unnamed(header.names[0]):  # row numbers, beside the job's key
            others = others[1:]
        self._unnamed = [i for i in others if not header.names[i]]
        self.positions = [i for i in others if header.names[i] not in self.ignored]
        self.names = [header.names[position] for position in self.positions]
        _check_names(head, self.names)

    def check(self, chunk: Chunk) -> None:
        self.header.check_widths(chunk)
        for place in self._unnamed:
            if any(column(chunk, place)):
                raise fault(chunk.path, f"column {place + 1} has no name. Name it in the header.")


def _check_names(head: Chunk, names: Sequence[str]) -> None:
    if not names:
        raise fault(head.path, "the header names no item. Check source.separator.")
    if max(map(len, names)) > limits.ITEM_LENGTH:
        raise fault(head.path, TOO_LONG)
    head.refuse_nul(names)
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise fault(
            head.path,
            "two columns have the same name. Merge them, or rename one.",
            detail=f"The name is {name[:80]!r}.",
        )
