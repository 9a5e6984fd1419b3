"""Patterns of categories and three partners, against patterns of items with as many victims."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import psycopg

from harness import Bench, Timing, print_table
from quest import draw_patterns

PRODUCTS, CATEGORIES, PATTERNS, STORES = 50_000, 500, 20, 10
HIDING = ("look up", "read baskets", "choose", "blend", "delete", "verify")
SOURCE = {"transaction": "id", "item": "item"}


def groups(bench: Bench, baskets: Path) -> None:
    """The file's items become the categories, so both jobs hide the same occurrences."""
    categories = bench.folder / "categories.dat"
    _write_categories(baskets, categories)
    patterns = draw_patterns(categories, PATTERNS)
    _load(bench, categories)
    named = [[f"c{item}" for item in pattern] for pattern in patterns]
    defined = {f"c{item}": {"category": item} for pattern in patterns for item in pattern}
    partners = [
        {"name": "stores", "columns": ["store"], "where": {"store": [0, 1, 2]}},
        {"name": "one_store", "where": {"store": 7}},
        {"name": "holding", "holding": list(defined)[:5]},
    ]
    rows = []
    for below in (1, "chance"):
        items = bench.job(
            "items",
            SOURCE | {"table": "by_category"},
            hide={"below": below, "patterns": patterns},
            release={"columns": ["store"]},
        )
        rows.append(_row(f"Items, `below = {below}`", bench.command("run", items)))
        bench.drop(items)
        job = bench.job(
            "groups",
            SOURCE | {"table": "by_product"},
            products={"table": "products"},
            groups=defined,
            hide={"below": below, "patterns": named},
            partners=partners,
        )
        rows.append(_row(f"Groups and partners, `below = {below}`", bench.command("run", job)))
        if below == 1:
            print_table(
                ("View", "Share of the rows", "Of the disk", "Of a scan's time"), _views(bench)
            )
        bench.drop(job)
    print_table(("First `run`", "Deletions", "Hiding", "Publishing", "Command", "Client MB"), rows)


def _row(name: str, run: Timing) -> tuple[object, ...]:
    phases = run.result["phases"]
    hiding = sum(phases.get(phase, 0.0) for phase in HIDING)
    return name, run.result["deletions"], hiding, phases["publish"], run.seconds, run.megabytes


def _write_categories(baskets: Path, target: Path) -> None:
    with baskets.open() as file, target.open("w") as categories:
        for items in filter(None, map(str.split, file)):
            print(*sorted({int(item) % CATEGORIES for item in items}), file=categories)


def _load(bench: Bench, categories: Path) -> None:
    bench.load_table(categories)
    each = PRODUCTS // CATEGORIES
    bench.sql(f"""
        SELECT setseed(0.1);
        CREATE TABLE by_category AS SELECT id, item, id % {STORES} AS store FROM order_lines;
        CREATE TABLE by_product AS
        SELECT id, item || '-' || floor({each} * random() ^ 2) AS item, store FROM by_category;
        CREATE TABLE products AS
        SELECT category || '-' || n AS item, category
        FROM generate_series(0, {CATEGORIES - 1}) AS category, generate_series(0, {each - 1}) AS n;
        DROP TABLE order_lines""")
    bench.sql("VACUUM ANALYZE")


def _views(bench: Bench) -> Iterator[tuple[object, ...]]:
    """Each as a share of the whole release."""
    bench.sql("VACUUM")
    tables = bench.sql("""
        SELECT 'released.' || view_name, pg_total_relation_size('pgveil.' || table_name)
        FROM information_schema.view_table_usage WHERE view_schema = 'released' ORDER BY 1""")
    ((release, size),) = bench.sql("""
        SELECT oid::regclass::text, pg_total_relation_size(oid) FROM pg_class
        WHERE relname ~ '^job_[0-9]+_release$'""")
    rows, seconds = _scan(bench, release)
    for view, own_size in tables:
        own_rows, own_seconds = _scan(bench, view)
        yield view, *(f"{s:.1%}" for s in (own_rows / rows, own_size / size, own_seconds / seconds))


def _scan(bench: Bench, relation: str) -> tuple[int, float]:
    times = []
    with psycopg.connect(bench.url, options="-c max_parallel_workers_per_gather=0") as connection:
        for _ in range(5):
            started = time.perf_counter()
            ((rows, _),) = connection.execute(
                f"SELECT count(*), max(item) FROM {relation}".encode()
            )
            times.append(time.perf_counter() - started)
    return rows, statistics.median(times)
