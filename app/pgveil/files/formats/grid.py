"""Any source file as chunks of rows, with its first rows at hand to judge the layout by."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from pgveil.files.faults import fault
from pgveil.files.formats import delimited, parquet, spmf, workbook
from pgveil.files.formats.text import NUL, Block, read_blocks
from pgveil.files.guessing.separators import basket_separator, table_separator
from pgveil.files.header import Header, named_header
from pgveil.files.rows import Chunk, Row
from pgveil.job.source import Source

_HEAD_ROWS = 200
_HEAD_CELLS = 50_000


@dataclass(frozen=True)
class Grid:
    head: Chunk
    tail: Iterator[Chunk]
    separator: str | None = None  # of a text file
    spmf_names: dict[str, str] | None = None  # of a file in SPMF's format
    has_schema: bool = False  # the format itself says that the first row is a header

    def below(self, count: int) -> Iterator[Chunk]:
        return chain([self.head.below(count)], self.tail)

    def header(self, source: Source) -> Header:
        """The header that holds the job's columns."""
        if source.header:
            return Header(list(source.header), int(self.has_schema))
        return named_header(self.head, source.named_columns)


@contextmanager
def open_grid(source: Source, columns: Sequence[str] = ()) -> Iterator[Grid]:
    path = source.file
    assert path is not None
    with ExitStack() as stack:
        if path.suffix.lower() == ".parquet":
            only = (*source.named_columns, *columns) if source.item and not source.header else ()
            chunks = stack.enter_context(closing(parquet.read_chunks(path, only)))
            yield replace(_grid(path, map(_without_nul, chunks)), has_schema=True)
        elif path.suffix.lower() in workbook.SUFFIXES:
            chunks = stack.enter_context(closing(workbook.read_chunks(path, source)))
            yield _grid(path, map(_without_nul, chunks))
        else:
            blocks = stack.enter_context(closing(read_blocks(path, source.encoding)))
            yield _text_grid(path, _skip(blocks, source.skip), source)


def _text_grid(path: Path, blocks: Iterator[Block], source: Source) -> Grid:
    first = next(blocks, Block([], 1, 1))
    separator, names = source.separator, None
    if first.lines and (line := first.lines[0].rstrip("\r\n"))[:-1] == "sep=":  # Excel's hint
        first = Block(first.lines[1:], first.first + 1, first.progress)
        separator = separator or line[-1].replace('"', ",")
    blocks = chain([first], blocks)
    if source.named_columns or source.resolved_layout != "baskets":
        separator = separator or table_separator(first.lines, source.named_columns)
    elif spmf.is_spmf(first.lines):
        blocks, names = map(spmf.without_comments, blocks), spmf.read_names(path, source.encoding)
        separator = separator or " "
    else:
        separator = separator or basket_separator(path, first.lines)
    grid = _grid(path, delimited.read_chunks(path, blocks, separator))
    return replace(grid, separator=separator, spmf_names=names)


def _skip(blocks: Generator[Block, None, None], count: int) -> Iterator[Block]:
    for block in blocks:
        dropped = max(count + 1 - block.first, 0)
        if dropped < len(block.lines):
            yield Block(block.lines[dropped:], block.first + dropped, block.progress)


def _without_nul(chunk: Chunk) -> Chunk:
    if "\0" in "".join(chain.from_iterable(chunk.rows)):
        row = next(i for i, row in enumerate(chunk.rows) if "\0" in "".join(row))
        raise chunk.fault(row, NUL)
    return chunk


def _grid(path: Path, chunks: Iterator[Chunk]) -> Grid:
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
        raise fault(path, "the file is empty. Check that it was written in full.")
    return Grid(Chunk(path, rows, numbers, progress), chunks)
