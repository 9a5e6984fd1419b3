"""Output. Users' text stays text: no markup, and no control character reaches the terminal."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from datetime import datetime
from decimal import Decimal
from numbers import Number
from typing import TextIO

lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TimeElapsedColumn

from pgveil.errors import Hold
from pgveil.progress import Listener

SHOWN = 50  # rows of a table that can be long


def visible(text: object) -> str:
    plain = str(text)
    if plain.isprintable():
        return plain
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in plain)


@contextmanager
def while_read(stream: TextIO) -> Iterator[None]:
    """Once a reader such as `head` has gone, discard the output, and let the command go on."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _print(text: str, stream: TextIO) -> None:
    with while_read(stream):
        print(text, file=stream, flush=True)


def say(text: str = "") -> None:
    _print(visible(text), sys.stdout)


def note(text: str) -> None:
    _print(visible(text), sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")


def note_holds(holds: Iterable[Hold], names: bool) -> None:
    for hold in holds:
        note(f"Hold ({hold.reason}): {hold.text(names)}")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> bool:
    print(f"{visible(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def print_json(value: object) -> None:
    _print(json.dumps(value, default=_plain), sys.stdout)


def itemset(items: Iterable[str]) -> str:
    return " + ".join(items)


def percent(share: float) -> str:
    return f"{share:.2%}" if share >= 0.0001 or not share else f"{share * 100:.2g}%"


def table(
    header: Sequence[str], rows: Sequence[Sequence[object]], most: int | None = SHOWN
) -> None:
    """Aligned columns, never wrapped or cut, so that a name can be copied from them."""
    shown = rows[:most]
    numeric = [any(isinstance(row[i], Number) for row in shown) for i in range(len(header))]
    cells = [list(map(_cell, row)) for row in (header, *shown)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = []
    for row in cells:
        padded = (
            (gap + cell if right else cell + gap)
            for cell, width, right in zip(row, widths, numeric, strict=True)
            for gap in [" " * (width - cell_len(cell))]
        )
        lines.append("  ".join(padded).rstrip())
    _print("\n".join(lines), sys.stdout)
    if len(rows) > len(shown):
        say(f"... and {len(rows) - len(shown):,} more; --json lists them")


@contextmanager
def progress() -> Iterator[Listener]:
    """Bars on a terminal, and a plain line for each phase in a log."""
    phases: list[str] = []

    def is_new(phase: str) -> bool:
        new = phases[-1:] != [phase]
        phases.extend([phase] * new)
        return new

    if not sys.stderr.isatty():
        yield lambda phase, done: _log(phase) if is_new(phase) else None
        return
    columns = "{task.description:<13}", BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def show(phase: str, done: float | None) -> None:
            if is_new(phase):
                for earlier in bars.task_ids[-1:]:
                    bars.update(earlier, total=1, completed=1)
                bars.add_task(phase, total=None)
            if done is not None:  # what follows the last batch takes time too
                bars.update(bars.task_ids[-1], total=1, completed=min(done, 0.99))

        yield show


def _log(phase: str) -> None:
    note(f"{datetime.now():%Y-%m-%d %H:%M:%S} {phase}")


def _cell(value: object) -> str:
    if type(value) in (int, Decimal):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.2f}"
    return "" if value is None else visible(value)


def _plain(value: object) -> object:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value.isoformat() if isinstance(value, datetime) else str(value)
