"""A job's nights, from each kind of source, against the plain SQL copy."""

import statistics
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import psycopg

from baselines import plain_copy
from harness import Bench, Timing, print_table
from quest import draw_patterns

PATTERNS = 20
SOURCES = {"file": "a basket file", "csv": "a file of order lines", "table": "a table"}
QUERIES = {
    "One transaction": "SELECT * FROM {0} WHERE transaction_id = 777",
    "One item": "SELECT count(*), max(transaction_id) FROM {0} WHERE item = %(a)s",
    "A pair count": "SELECT count(*) FROM {0} x JOIN {0} y USING (transaction_id) "
    "WHERE x.item = %(a)s AND y.item = %(b)s",
}

Row = tuple[object, ...]


def nightly(bench: Bench, baskets: Path, file_only: bool) -> None:
    """The file's last hundredth is held back, to be the next night's data."""
    with baskets.open() as file:
        total = sum(1 for line in file if line.strip())
    today, kept = bench.folder / "today.dat", total * 100 // 101
    _copy_baskets(baskets, today, kept)
    patterns = draw_patterns(today, PATTERNS + 1)
    bench.settle()
    copy = plain_copy(bench.url, today)
    print(f"{kept:,} transactions, {PATTERNS} patterns. The plain copy takes {copy:.2f} s.")

    source = {"file": today}
    nights = _nights(bench, "file", source, patterns, lambda: _copy_baskets(baskets, today, total))
    _report(nights, copy)
    ((size,),) = bench.sql("SELECT pg_database_size(current_database())")
    print(f"\nThe database takes {size / 10**9:.2f} GB.")
    if file_only:
        return
    print_table(("Query", "View, ms", "Plain indexed table, ms"), _queries(bench, patterns[0]))

    lines = bench.folder / "lines.csv"
    _write_lines(baskets, lines, kept)
    source = {"file": lines, "transaction": "id", "item": "item"}
    _report(
        _nights(bench, "csv", source, patterns, lambda: _write_lines(baskets, lines, total)), copy
    )

    _copy_baskets(baskets, today, kept)
    bench.load_table(today)
    source = {"table": "order_lines", "transaction": "id", "item": "item"}
    nights = _nights(bench, "table", source, patterns, lambda: bench.load_table(baskets, kept + 1))
    _report(nights, copy)


def _report(nights: Iterator[tuple[str, Timing]], copy: float) -> None:
    rows = ((name, t.seconds, t.seconds / copy, t.megabytes, t.phases) for name, t in nights)
    print_table(("Whole command", "Seconds", "x plain copy", "Client MB", "Seconds by phase"), rows)


def _nights(
    bench: Bench, name: str, source: dict, patterns: list[list[str]], grow: Callable[[], None]
) -> Iterator[tuple[str, Timing]]:
    job = bench.job(name, source, hide={"below": 1, "patterns": patterns[:-1]})
    first = bench.command("run", job)
    yield f"First `run` from {SOURCES[name]} ({first.result['rows']:,} rows)", first
    bench.sql("VACUUM")  # as autovacuum would have by the next night
    yield "`run` with nothing changed", bench.command("run", job)
    grow()
    yield "`run` after 1% more data", bench.command("run", job)
    bench.job(name, source, hide={"below": 1, "patterns": patterns})
    code = bench.command("plan", job).result["approval"]  # it takes back published rows
    yield "`run` after a new pattern", bench.command("run", job, "--approve", code)


def _queries(bench: Bench, pattern: list[str]) -> Iterator[Row]:
    bench.sql(
        'CREATE TABLE plain AS SELECT transaction_id, item COLLATE "default" FROM released.file;'
        "ALTER TABLE plain ADD PRIMARY KEY (transaction_id, item); CREATE INDEX ON plain (item)"
    )
    bench.sql("VACUUM ANALYZE")
    items = dict(zip("ab", pattern, strict=False))
    with psycopg.connect(bench.url, autocommit=True, prepare_threshold=None) as connection:

        def milliseconds(query: str) -> float:
            started = time.perf_counter()
            connection.execute(query, items).fetchall()
            return (time.perf_counter() - started) * 1000

        for name, query in QUERIES.items():
            turns = [
                [milliseconds(query.format(table)) for table in ("released.file", "plain")]
                for _ in range(25)
            ]
            yield name, *map(statistics.median, zip(*turns, strict=True))
    bench.sql("DROP TABLE plain")


def _copy_baskets(source: Path, target: Path, count: int) -> None:
    with source.open() as file, target.open("w") as copy:
        copy.writelines(islice(filter(str.strip, file), count))


def _write_lines(source: Path, target: Path, count: int) -> None:
    with source.open() as file, target.open("w") as lines:
        lines.write("id,item\n")
        for number, items in enumerate(islice(filter(None, map(str.split, file)), count), 1):
            lines.write("".join(f"{number},{item}\n" for item in items))
