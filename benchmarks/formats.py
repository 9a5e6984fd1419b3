"""Each kind of source and each export format, small and large."""

import csv
import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow.csv
import pyarrow.parquet

from harness import Bench, print_table
from quest import draw_patterns, write_baskets

SIZES = (1_000, 100_000)  # transactions; a worksheet holds about a million lines
LINES = {"transaction": "id", "item": "item"}
ITEMS = 200  # few enough for a one-hot matrix


def formats(bench: Bench) -> None:
    timings: dict[str, list[float]] = {}
    header = ["Whole command"]
    for size in SIZES:
        baskets = bench.folder / "baskets.dat"
        rows = write_baskets(baskets, size, items=ITEMS, seed=3)
        header += [f"{rows:,} rows: command", "API"]
        for name, *seconds in _time_all(bench, baskets):
            timings.setdefault(name, []).extend(seconds)
    print_table(header, ((name, *seconds) for name, seconds in timings.items()))


def _time_all(bench: Bench, baskets: Path) -> Iterator[tuple[str, float, float]]:
    hide = {"below": 1, "patterns": draw_patterns(baskets, 20, min_support=0.005)}
    for name, source, release in _sources(bench, baskets):
        timing, seconds = bench.first_runs(bench.job("first", source, hide=hide, release=release))
        yield f"First `run`: {name}", timing.seconds, seconds
    job = bench.job("exported", {"file": baskets}, hide=hide)
    bench.command("run", job)
    for suffix in (".csv", ".dat", ".parquet"):
        file = bench.folder / f"export{suffix}"
        seconds = bench.command("export", job, file).seconds
        yield f"`export` to {suffix}", seconds, bench.api("export", job, file)
    bench.drop(job)


def _sources(bench: Bench, baskets: Path) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    folder = bench.folder
    held = [line.split() for line in baskets.read_text().splitlines()]
    lines = [("id", "item", "quantity")]
    lines += [(f"o{n}", item, n % 3 + 1) for n, items in enumerate(held) for item in items]
    yield "baskets, spaces", {"file": baskets}, {}
    yield "baskets, commas", {"file": _csv(folder / "baskets.csv", held)}, {}

    text = _csv(folder / "lines.csv", lines)
    yield "order lines", {"file": text, **LINES}, {}
    yield "order lines with a released column", {"file": text, **LINES}, {"columns": ["quantity"]}
    with text.open("rb") as plain, gzip.open(folder / "lines.csv.gz", "wb") as packed:
        shutil.copyfileobj(plain, packed)
    yield "order lines, .gz", {"file": folder / "lines.csv.gz", **LINES}, {}
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(text), folder / "lines.parquet")
    yield "order lines, .parquet", {"file": folder / "lines.parquet", **LINES}, {}
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for line in lines:
        sheet.append(line)
    book.save(folder / "lines.xlsx")
    yield "order lines, .xlsx", {"file": folder / "lines.xlsx", **LINES}, {}

    names = sorted({item for items in held for item in items})
    flags = [[int(name in items) for name in names] for items in map(set, held)]
    matrix = _csv(folder / "onehot.csv", [names, *flags])
    yield f"one-hot, {ITEMS} columns", {"file": matrix, "layout": "onehot"}, {}

    bench.sql("DROP TABLE IF EXISTS order_lines")
    bench.load_table(baskets)
    yield "table", {"table": "order_lines", **LINES}, {}
    yield "query", {"query": "SELECT * FROM order_lines WHERE id > 0", **LINES}, {}


def _csv(path: Path, rows: list) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path
