"""What each node of a Citus cluster stores, reads and sends in a first run and in a night."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from psycopg.conninfo import make_conninfo

from harness import Bench, print_table
from nightly import NIGHT, ChangedTable, count_baskets
from quest import draw_patterns

HEADER = "Run", "Deletions", "Seconds", "Node", "MB stored", "Rows written", "Read", "Sent"
# A worker sends rows to the coordinator. The coordinator packs many into each that the client gets.
WORK = r"""
    SELECT pg_database_size(datid) / 1000000, tup_inserted + tup_updated + tup_deleted,
           tup_returned,
           (SELECT coalesce(sum(rows), 0)::bigint FROM pg_stat_statements
            WHERE dbid = datid AND toplevel
              AND query !~* '\m(INSERT INTO|UPDATE|DELETE FROM|CREATE|FROM STDIN)\M')
    FROM pg_stat_database WHERE datname = current_database()"""


class Node(NamedTuple):
    name: str
    bench: Bench

    def work(self) -> tuple[int, ...]:
        if self.bench.sql("SELECT dealloc FROM pg_stat_statements_info") != [(0,)]:
            raise SystemExit(
                f"{self.name}: pg_stat_statements is full and has dropped counts. "
                "Call pg_stat_statements_reset() there."
            )
        return self.bench.sql(WORK)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "database",
        help="a superuser's URL of an empty database with workers and pg_stat_statements",
    )
    parser.add_argument("file", type=Path, help="baskets; the last 10,000 are the night's")
    parser.add_argument("--patterns", type=int, nargs="+", default=[5, 50])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PGVEIL_HOME"] = str(Path(folder, "home"))
        bench = Bench(options.database, Path(folder))
        rows = (row for count in options.patterns for row in _runs(bench, options.file, count))
        print_table(HEADER, rows)


def _runs(bench: Bench, baskets: Path, count: int) -> Iterator[tuple[object, ...]]:
    source = ChangedTable(bench, baskets)
    source.grow(0)
    bench.sql("SELECT create_distributed_table('order_lines', 'id')")
    hide = {"below": 1, "strategy": "scs", "patterns": draw_patterns(baskets, count)}
    job, nodes = bench.job("shop", source.keys(), hide=hide), _nodes(bench)
    first = count_baskets(baskets) - NIGHT
    for name, transactions in (("First", first), ("Night", NIGHT)):
        source.grow(transactions)
        before = _settled(nodes)
        run = bench.command("run", job)
        about = f"{name}, {count} patterns", run.result["new_deletions"], run.seconds
        for node, old, new in zip(nodes, before, _settled(nodes), strict=True):
            yield *about, node.name, *map(int.__sub__, new, old, strict=True)
            about = "", "", ""
    bench.drop(job)
    source.remove()


def _nodes(bench: Bench) -> list[Node]:
    found = bench.sql("SELECT * FROM citus_get_active_worker_nodes() ORDER BY 1, 2")
    urls = [make_conninfo(bench.url, host=host, port=port) for host, port in found]
    workers = (Node(f"Worker {n}", Bench(url, bench.folder)) for n, url in enumerate(urls, 1))
    return [Node("Coordinator", bench), *workers]


def _settled(nodes: list[Node]) -> list[tuple[int, ...]]:
    time.sleep(2)  # a session reports its counts after it has ended
    return [node.work() for node in nodes]


if __name__ == "__main__":
    main()
