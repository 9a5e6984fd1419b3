"""The same night on top of a short history and of a long one, and the client's memory."""

from collections.abc import Iterator
from pathlib import Path

from harness import Bench, print_table
from nightly import NIGHT, PATTERNS, SOURCES, Source, count_baskets
from quest import draw_patterns

HEADER = "Source", "Rows", "Night: command", "API", "First run, MB", "Night, MB", "`audit`, MB"


def history(
    bench: Bench,
    baskets: Path,
    kinds: list[str],
    copies: list[int],
    hide: dict[str, object],
    *,
    with_groups: bool,
) -> None:
    """The history is so many copies of the file. The nights repeat its first baskets."""
    patterns, text = draw_patterns(baskets, PATTERNS), baskets.read_text()
    tables = {"hide": hide | {"patterns": patterns}, "mining": {"min_support": "0.1%"}}
    if with_groups:
        tables |= _in_categories(bench, set(text.split()), hide, patterns)
    count, repeated = count_baskets(baskets), bench.folder / "all.dat"
    with repeated.open("w") as file:
        file.writelines([text] * (max(copies) + 1))
    sources = ((SOURCES[kind](bench, repeated), times) for kind in kinds for times in copies)
    print_table(HEADER, (tuple(_row(one, times * count, tables)) for one, times in sources))


def _row(source: Source, transactions: int, tables: dict[str, object]) -> Iterator[object]:
    bench = source.bench
    source.grow(transactions)
    job = bench.job("shop", source.keys(), **tables)
    first = bench.command("run", job)
    bench.sql("VACUUM")  # as autovacuum would have by the next night
    audit = bench.command("audit", job)
    yield from (source.name, first.result["rows"])
    source.grow(NIGHT)
    night = bench.command("run", job)
    source.grow(NIGHT)
    yield from (night.seconds, bench.api("run", job))
    yield from (one.megabytes for one in (first, night, audit))
    bench.drop(job)
    source.remove()


def _in_categories(
    bench: Bench, items: set[str], hide: dict[str, object], patterns: list[list[str]]
) -> dict[str, object]:
    """Each category has two items, and each of three partners gets the buyers of one."""
    category = {item: f"c{number // 2}" for number, item in enumerate(sorted(items))}
    products = bench.folder / "products.csv"
    products.write_text("item,category\n" + "".join(f"{i},{c}\n" for i, c in category.items()))
    named = sorted({tuple(sorted({category[item] for item in one})) for one in patterns})
    groups = {name: {"category": name} for pattern in named for name in pattern}
    return {
        "products": {"file": products},
        "groups": groups,
        "hide": hide | {"patterns": [list(pattern) for pattern in named if len(pattern) > 1]},
        "partners": [{"name": f"buyers_{name}", "holding": [name]} for name in list(groups)[:3]],
    }
