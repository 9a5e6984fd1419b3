"""Any source file as chunks of rows."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from pgveil.files.faults import EmptyError
from pgveil.files.formats import arff, delimited, parquet, spmf, workbook
from pgveil.files.formats.text import WHOLE, Block, Span, read_blocks
from pgveil.files.header import Header, named_header
from pgveil.files.rows import Chunk, Row
from pgveil.job.source import Source

_HEAD_ROWS = 200
_HEAD_CELLS = 50_000


@dataclass(frozen=True)
class Grid:
    head: Chunk  # the first rows, among which is any header
    tail: Iterator[Chunk]
    null: Sequence[str] = ()
    spmf_names: dict[str, str] | None = None  # of a file in SPMF's format
    has_schema: bool = False  # the format itself says that the first row is a header
    is_resumed: bool = False  # the tail starts further on, and the head is only for its header

    def below(self, count: int) -> Iterator[Chunk]:
        chunks = self.tail if self.is_resumed else chain([self.head.below(count)], self.tail)
        return (chunk.without_nulls(self.null) for chunk in chunks) if self.null else chunks

    def header(self, source: Source) -> Header:
        """The header that holds the job's columns."""
        if source.header:
            return Header(list(source.header), int(self.has_schema))
        return named_header(self.head, source.named_columns)


def is_text(path: Path) -> bool:
    return not parquet.is_parquet(path) and not workbook.is_workbook(path)


def has_schema(source: Source) -> bool:
    return parquet.is_parquet(source.path) or source.format == "arff"


@contextmanager
def open_grid(
    source: Source, columns: Sequence[str] = (), *, inherited: bool = False, span: Span = WHOLE
) -> Iterator[Grid]:
    """The other arguments are as for `reader.read_settled`."""
    path, names = source.path, None
    with ExitStack() as stack:
        chunks: Iterator[Chunk]
        if parquet.is_parquet(path):
            only = (*source.named_columns, *columns) if source.item and not source.header else ()
            parts = parquet.read_chunks(path, only, columns, inherited=inherited)
            chunks = stack.enter_context(closing(parts))
        elif workbook.is_workbook(path):
            sheet = workbook.read_chunks(path, source.sheet, source.skip)
            chunks = stack.enter_context(closing(sheet))
        else:
            _, blocks = stack.enter_context(open_text(source, replace(span, start=0, first=1)))
            names = spmf.read_names(path, source.encoding) if source.format == "spmf" else None
            chunks = _text_chunks(source, blocks)
        head = _head(path, chunks)
        if span.start:
            rest = stack.enter_context(closing(read_blocks(path, source.encoding, span=span)))
            chunks = _text_chunks(source, rest)
        yield Grid(head, chunks, source.null or (), names, has_schema(source), bool(span.start))


def _text_chunks(source: Source, blocks: Iterator[Block]) -> Iterator[Chunk]:
    if source.format == "arff":
        return arff.read_chunks(source.path, blocks)
    assert source.separator and source.quoting
    blocks = map(spmf.items_only, blocks) if source.format == "spmf" else blocks
    return delimited.read_chunks(
        source.path, blocks, delimited.Dialect(source.separator, source.quoting)
    )


@contextmanager
def open_text(source: Source, span: Span = WHOLE) -> Iterator[tuple[str | None, Iterator[Block]]]:
    with closing(read_blocks(source.path, source.encoding, span=span)) as whole:
        yield without_hint(_skip(whole, source.skip))


def without_hint(blocks: Iterator[Block]) -> tuple[str | None, Iterator[Block]]:
    """The separator in a first line such as `sep=;`, which is for Excel, and the other lines."""
    first, hint = next(blocks, Block([], 1, 1)), None
    if first.lines and (line := first.lines[0].rstrip("\r\n"))[:-1] == "sep=":
        first = replace(first, lines=first.lines[1:], first=first.first + 1)
        hint = line[-1].replace('"', ",")
    return hint, chain([first], blocks)


def _skip(blocks: Generator[Block], count: int) -> Iterator[Block]:
    for block in blocks:
        dropped = max(count + 1 - block.first, 0)
        if dropped < len(block.lines):
            yield Block(block.lines[dropped:], block.first + dropped, block.progress)


def _head(path: Path, chunks: Iterator[Chunk]) -> Chunk:
    rows: list[Row] = []
    numbers: list[int] = []
    progress = 0.0
    for chunk in chunks:
        rows += chunk.rows
        numbers += chunk.numbers
        progress = chunk.progress
        if len(rows) >= _HEAD_ROWS or (len(rows) > 3 and sum(map(len, rows)) >= _HEAD_CELLS):
            break
    if not any(cell.strip() for row in rows for cell in row):
        raise EmptyError(f"{path}: the file is empty. Check that it was written in full.")
    return Chunk(path, rows, numbers, progress)
