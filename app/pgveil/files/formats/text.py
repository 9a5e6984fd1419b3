"""A text file, plain or gzipped, as blocks of whole lines."""

import gzip
import io
import os
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO

from pgveil.errors import InputError
from pgveil.files.faults import NUL, fault, open_file

LINE_LENGTH = 16_000_000  # characters
_BLOCK = 32_768  # characters; the cells of one block stay in the processor's cache


@dataclass(frozen=True)
class Block:
    lines: list[str]  # with their line ends
    first: int  # the number of the first line
    progress: float


@dataclass(frozen=True)
class Span:
    """The part of a text file that is to be read."""

    start: int = 0  # a byte that follows a line break
    first: int = 1  # the number of the line there
    whole_lines: bool = False  # whether to leave out a last line that has no line break


WHOLE = Span()


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_blocks(
    path: Path, encoding: str, key: str = "source.encoding", span: Span = WHOLE
) -> Generator[Block]:
    """`key` is the job's key that sets the encoding."""
    with open_file(path) as file, _decoded(path, file, encoding, key) as stream:
        size = os.fstat(file.fileno()).st_size
        file.seek(span.start)
        first = span.first
        while text := _read(path, stream, first):
            if span.whole_lines:
                text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
            # A stray NUL matters only in a cell that is read. UTF-16 has one for each letter.
            _check(path, text, first, encoding, key, most_nuls=len(text) // 4)
            # Files joined end to end have a byte order mark in the middle too.
            lines = _split(text.replace("\ufeff", ""))
            yield Block(lines, first, file.tell() / max(size, file.tell()))
            first += len(lines)


def read_text(path: Path, encoding: str, key: str, longest: int) -> str:
    """The whole of a file that has at most `longest` characters."""
    with open_file(path) as file, _decoded(path, file, encoding, key) as stream:
        text = stream.read(longest + 1)
    if len(text) > longest:
        raise fault(path, f"its text is over the limit of {longest:,} characters. Shorten it.")
    _check(path, text, 1, encoding, key, most_nuls=0)
    return text.replace("\ufeff", "")


def count_line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


@contextmanager
def _decoded(path: Path, file: BinaryIO, encoding: str, key: str) -> Iterator[TextIO]:
    data = gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
    try:
        # Bytes that do not decode arrive as surrogates, so that their line can be named.
        stream = io.TextIOWrapper(data, encoding, errors="surrogateescape", newline="")
    except LookupError, ValueError:
        raise _undecodable(path, None, encoding, key) from None
    try:
        with stream:
            yield stream
    except UnicodeError:
        raise _undecodable(path, None, encoding, key) from None
    except (OSError, EOFError, zlib.error) as error:
        raise fault(path, f"cannot be read ({error}). Get a whole copy of the file.") from None


def _split(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _read(path: Path, stream: TextIO, first: int) -> str:
    text, rest = stream.read(_BLOCK), stream.readline(LINE_LENGTH)
    if len(rest) == LINE_LENGTH:
        raise fault(
            path,
            f"a line is over the limit of {LINE_LENGTH:,} characters. Check the file's line ends.",
            first + count_line_ends(text),
        )
    return text + rest


def _check(path: Path, text: str, first: int, encoding: str, key: str, most_nuls: int) -> None:
    def line_of(position: int) -> int:
        return first + count_line_ends(text[:position])

    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise _undecodable(path, line_of(error.start), encoding, key) from None
    if text.count("\0") > most_nuls:
        message = f'{NUL} If the file is UTF-16, set {key} = "utf-16".'
        raise fault(path, message, line_of(text.index("\0")))


def _undecodable(path: Path, line: int | None, encoding: str, key: str) -> InputError:
    return fault(
        path,
        f'this is not {encoding} text. Set {key} to the encoding of the file, such as "cp1252" '
        'or "utf-16".',
        line,
    )
