"""Loading files whose rows have keys. Their lines are kept, and compared as a table's are."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise

from psycopg.sql import SQL, Composable

from pgveil.database.statements import listed
from pgveil.errors import InputError
from pgveil.files.lines import Lines
from pgveil.mining.arrays import offsets
from pgveil.progress import Clock
from pgveil.sources import copy_format
from pgveil.sources.keyed_lines import load_lines
from pgveil.sources.writer import Writer

_RUN_BITS = 36  # of a position; the file's id is above them
_MANY_SPAN = 20


class KeyedFiles:
    def __init__(self, writer: Writer, stale: list[int], *, is_part: bool) -> None:
        """The lines of the `stale` files are dropped. Without `is_part`, those are all."""
        self._writer, self._dataset, self._is_part = writer, writer.dataset, is_part
        self._is_new = not self._dataset.has("file_lines")
        if is_part:
            self._dataset.execute("files.create_read")
            self._dataset.execute("files.remove", {"files": stale})
        else:
            self._dataset.execute("files.create_lines" if self._is_new else "files.remove_all")

    def add(self, lines: Lines, file: int, known: int, clock: Clock) -> int:
        """Append to a file's `known` runs of lines, and return how many it then has."""
        first, count = (file << _RUN_BITS) + known, 0
        with closing(copy_format.ahead(_as_text(lines, file, first))) as coming:
            for runs, data in coming:
                with self._dataset.copy("files.copy_lines") as copying:
                    copying.write(data)
                count += runs
                clock.advance(lines.progress)
        if self._is_part:
            self._dataset.execute("files.note_added", {"file": file, "position": first})
        return known + count

    def finish(self, files: int) -> list[str]:
        """Load what the files now say. Return any warnings."""
        dataset = self._dataset
        if self._is_new:
            dataset.execute("files.index_lines")
        if self._is_part:
            dataset.execute("files.analyze_read")
        table = dataset.field("file_lines" + " of tmp.read" * self._is_part)
        self._refuse_float_keys(table)
        load_lines(self._writer, dataset.compose("files.lines", table=table), is_part=self._is_part)
        every, spanning = dataset.row("files.spanning", table=table) if files > 1 else (0, 0)
        warning = (
            f"{spanning:,} of {every:,} transactions have lines in several files. If each file "
            "numbers its orders afresh, add its date to source.transaction. If the files overlap, "
            "their lines count twice."
        )
        return [warning] * (spanning > max(_MANY_SPAN, every / 2))

    def _refuse_float_keys(self, table: Composable) -> None:
        """An order under two spellings of its key would be two, and its pattern not be seen."""
        dataset = self._dataset
        key = [SQL("k.") + name for name, _ in dataset.shape.stored_keys]
        for column in key:
            respelt = dataset.compose("files.respelt", column=column)
            other = listed(respelt if one is column else one for one in key)
            fields = {"table": table, "column": column, "columns": other}
            for (cell,) in dataset.execute("files.float_key", {"is_part": self._is_part}, **fields):
                message = (
                    "source.transaction: a key is written both with and without .0, as pandas does "
                    "once a column has an empty cell. Write it one way throughout."
                )
                raise InputError(message, named=f"{message} It reads {cell!r}.")


def _as_text(lines: Lines, file: int, position: int) -> Iterator[tuple[int, bytes]]:
    items: list[str] = []
    for batch in lines.batches:
        items += copy_format.elements(lines.items[len(items) :])
        runs = list(pairwise(offsets(batch.sizes).tolist()))
        positions = map(str, range(position, position := position + len(runs)))
        cells = [list(map(items.__getitem__, batch.items.tolist()))]
        cells += map(copy_format.elements, batch.columns)
        keys = map(copy_format.escaped, batch.keys)
        arrays = (_arrays(column, runs) for column in cells)
        yield len(runs), copy_format.text([str(file)] * len(runs), positions, *keys, *arrays)


def _arrays(elements: Sequence[str], runs: list[tuple[int, int]]) -> list[str]:
    return [f"{{{','.join(elements[first:last])}}}" for first, last in runs]
