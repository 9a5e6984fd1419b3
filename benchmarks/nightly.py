"""A job's nights, from each kind of source, against the plain SQL copy."""

import statistics
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psycopg

from baselines import plain_copy
from harness import Bench, Timing, print_table
from quest import draw_patterns

PATTERNS = 50
QUERIES = {
    "One transaction": "SELECT * FROM {0} WHERE transaction_id = 777",
    "One item": "SELECT count(*), max(transaction_id) FROM {0} WHERE item = %(a)s",
    "A pair count": "SELECT count(*) FROM {0} x JOIN {0} y USING (transaction_id) "
    "WHERE x.item = %(a)s AND y.item = %(b)s",
}
HEADER = "Source", "Run", "Seconds", "x plain copy", "Client MB", "Seconds by phase"
KEYS = {"transaction": "id", "item": "item"}
NIGHT = 10_000  # transactions


def count_baskets(path: Path) -> int:
    with path.open() as file:
        return sum(1 for line in file if line.strip())


class Source:
    """A basket file, which takes its baskets from another a stretch at a time."""

    name = "Basket file"

    def __init__(self, bench: Bench, baskets: Path) -> None:
        self.bench, self.baskets, self.count = bench, baskets, 0
        self.path = bench.folder / f"{type(self).__name__}.txt"

    def keys(self) -> dict[str, object]:
        return {"file": self.path}

    def grow(self, count: int) -> None:
        with self.baskets.open() as file:
            baskets = enumerate(filter(None, map(str.split, file)), 1)
            self.write(islice(baskets, self.count, self.count + count))
        self.count += count

    def write(self, baskets: Iterator[tuple[int, list[str]]]) -> None:
        with self.path.open("a") as file:
            file.writelines(" ".join(items) + "\n" for _, items in baskets)

    def remove(self) -> None:
        for path in self.bench.folder.glob(Path(str(self.keys()["file"])).name):
            path.unlink()


class OrderLines(Source):
    name = "Order-line file"

    def keys(self) -> dict[str, object]:
        return {"file": self.path, **KEYS}

    def write(self, baskets: Iterator[tuple[int, list[str]]]) -> None:
        with self.path.open("a") as file:
            file.write("id,item\n" * (file.tell() == 0))
            file.writelines(_lines(baskets, "{},{}\n"))


class Folder(OrderLines):
    name = "Folder of daily files"

    def keys(self) -> dict[str, object]:
        return {"file": self.bench.folder / "day-*.csv", **KEYS}

    def write(self, baskets: Iterator[tuple[int, list[str]]]) -> None:
        while day := list(islice(baskets, NIGHT)):
            self.path = self.bench.folder / f"day-{day[0][0]:09}.csv"
            super().write(iter(day))


class Table(Source):
    name = "Table"

    def keys(self) -> dict[str, object]:
        return {"table": "order_lines", **KEYS}

    def write(self, baskets: Iterator[tuple[int, list[str]]]) -> None:
        with psycopg.connect(self.bench.url, autocommit=True) as connection:
            connection.execute("""
                CREATE TABLE IF NOT EXISTS order_lines (
                    id bigint, item text, written bigint GENERATED ALWAYS AS (id) STORED)""")
            with connection.cursor().copy("COPY order_lines (id, item) FROM STDIN") as copy:
                for lines in _lines(baskets, "{}\t{}\n"):
                    copy.write(lines)
            for column in ("id", "written"):
                connection.execute(
                    f"CREATE INDEX IF NOT EXISTS by_{column} ON order_lines ({column})"
                )
            connection.execute("VACUUM ANALYZE order_lines")

    def remove(self) -> None:
        self.bench.sql("DROP TABLE order_lines")


class ChangedTable(Table):
    name = "Table with `source.changed`"

    def keys(self) -> dict[str, object]:
        return super().keys() | {"changed": "written"}


SOURCES = {
    "baskets": Source,
    "lines": OrderLines,
    "folder": Folder,
    "table": Table,
    "changed": ChangedTable,
}


def nightly(bench: Bench, baskets: Path, kinds: list[str], hide: dict[str, object]) -> None:
    """The file's last baskets are held back, for one night by command and one by the API."""
    first = count_baskets(baskets) - 2 * NIGHT
    today = Source(bench, baskets)
    today.grow(first)
    patterns = draw_patterns(today.path, PATTERNS + 1)
    bench.settle()
    copy = plain_copy(bench.url, today.path)
    today.remove()
    print(f"{first:,} transactions, {PATTERNS} patterns. The plain copy takes {copy:.2f} s.")
    rows = (
        (SOURCES[kind].name, name, t.seconds, t.seconds / copy, t.megabytes or "", t.phases)
        for kind in kinds
        for name, t in _nights(SOURCES[kind](bench, baskets), first, hide, patterns)
    )
    print_table(HEADER, rows)


def _nights(
    source: Source, first: int, hide: dict[str, object], patterns: list[list[str]]
) -> Iterator[tuple[str, Timing]]:
    bench, mining = source.bench, {"min_support": "0.1%"} if hide["strategy"] == "preserve" else {}
    source.grow(first)
    job = bench.job("shop", source.keys(), hide=hide | {"patterns": patterns[:-1]}, mining=mining)
    run = bench.command("run", job)
    ((size,),) = bench.sql("SELECT pg_database_size(current_database())")
    yield f"First ({run.result['rows']:,} rows, {size / 10**9:.1f} GB)", run
    bench.sql("VACUUM")  # as autovacuum would have by the next night
    yield "Nothing changed", bench.command("run", job)
    source.grow(NIGHT)
    yield f"{NIGHT:,} more transactions", bench.command("run", job)
    source.grow(NIGHT)
    yield "The same, by the API", Timing(bench.api("run", job), 0, {})
    bench.job("shop", source.keys(), hide=hide | {"patterns": patterns}, mining=mining)
    code = bench.command("plan", job).result["approval"]  # it takes back published rows
    yield "A new pattern", bench.command("run", job, "--approve", code)
    if type(source) is Source:
        yield "`--start-over`", bench.command("run", job, "--start-over")
        bench.drop(job)
        yield "First, by the API", Timing(bench.api("run", job), 0, {})
    bench.drop(job)
    source.remove()


def queries(bench: Bench, baskets: Path) -> None:
    patterns = draw_patterns(baskets, PATTERNS)
    bench.command(
        "run", bench.job("shop", {"file": baskets}, hide={"below": 1, "patterns": patterns})
    )
    print_table(("Query", "View, ms", "Plain indexed table, ms"), _queries(bench, patterns[0]))


def _queries(bench: Bench, pattern: list[str]) -> Iterator[tuple[str, float, float]]:
    bench.sql(
        'CREATE TABLE plain AS SELECT transaction_id, item COLLATE "default" FROM released.shop;'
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
                [milliseconds(query.format(table)) for table in ("released.shop", "plain")]
                for _ in range(25)
            ]
            yield name, *map(statistics.median, zip(*turns, strict=True))
    bench.sql("DROP TABLE plain")


def _lines(baskets: Iterator[tuple[int, list[str]]], form: str) -> Iterator[str]:
    return ("".join(form.format(number, item) for item in items) for number, items in baskets)
