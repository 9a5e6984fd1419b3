"""Inputs far from the usual shape, and the other commands on a large one."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from harness import PGVEIL, Bench, measure, print_table
from quest import draw_patterns, write_baskets

Patterns = list[list[str]]


def extremes(bench: Bench) -> None:
    header = ("First `run`", "Rows", "Deletions", "Command", "API", "Client MB", "Seconds by phase")
    print_table(header, (_first_run(bench, *case) for case in _cases(bench.folder)))


def commands(bench: Bench, baskets: Path) -> None:
    """On loaded data, mining at 0.1%, with 20 patterns hidden below the same."""
    hide = {"below": "0.1%", "patterns": draw_patterns(baskets, 20)}
    job = bench.job("large", {"file": baskets}, hide=hide, mining={"min_support": "0.1%"})
    bench.command("run", job)
    bench.sql("VACUUM")
    file = bench.folder / "export.csv"
    calls = {
        "`mine`": (["mine", job], {}),
        "`audit`": (["audit", job], {}),
        "`export` to .csv": (["export", job, file], {}),
        "`plan` with `scs`, losses counted": (["plan", job], {"start_over": True}),
        "`plan` with `preserve`": (["plan", job], {"start_over": True, "strategy": "preserve"}),
        "`plan` with `fewest`": (["plan", job], {"start_over": True, "strategy": "fewest"}),
        '`plan` with `scs` and `"chance"`': (
            ["plan", job],
            {"start_over": True, "below": "chance"},
        ),
    }

    def row(name: str, arguments: list[object], options: dict[str, object]) -> tuple[object, ...]:
        flags = [
            f"--{k.replace('_', '-')}" + (f"={v}" * (v is not True)) for k, v in options.items()
        ]
        timing = bench.command(*arguments, *flags)
        return name, timing.seconds, bench.api(*arguments, **options), timing.megabytes

    print_table(
        ("Whole command", "Command", "API", "Client MB"), (row(n, *c) for n, c in calls.items())
    )


def start_up(bench: Bench) -> None:
    """Medians of five, on the embedded server."""
    examples = shutil.copytree(Path(__file__).parents[1] / "examples", bench.folder / "examples")
    example = ["run", examples / "paper.toml", "--database", "embedded", "--start-over"]

    def median(*arguments: object) -> float:
        return statistics.median(measure([PGVEIL, *arguments])[0] for _ in range(5))

    rows = [
        ("`--help`", median("--help")),
        ("The paper's example, creating the server (once)", measure([PGVEIL, *example])[0]),
        ("The paper's example, starting and stopping the server", median(*example)),
    ]
    print_table(("Whole command", "Seconds"), rows)


def _first_run(bench: Bench, name: str, baskets: Path, patterns: Patterns) -> tuple[object, ...]:
    job = bench.job("first", {"file": baskets}, hide={"below": 1, "patterns": patterns})
    timing, seconds = bench.first_runs(job)
    counts = timing.result["rows"], timing.result["deletions"]
    return name, *counts, timing.seconds, seconds, timing.megabytes, timing.phases


def _cases(folder: Path) -> Iterator[tuple[str, Path, Patterns]]:
    path, draw = folder / "baskets.dat", np.random.default_rng(7)

    def written(baskets: list[np.ndarray]) -> Path:
        path.write_text("".join(" ".join(map(str, basket.tolist())) + "\n" for basket in baskets))
        return path

    def parts(baskets: list[np.ndarray], length: int) -> Patterns:
        return [list(map(str, draw.choice(one, length, replace=False))) for one in baskets[:20]]

    write_baskets(path, 100_000, seed=7)
    yield "Usual: 20 patterns", path, draw_patterns(path, 20)
    yield "10,000 patterns", path, draw_patterns(path, 10_000, min_support=0.0005)
    patterns, usual = draw_patterns(path, 200), list(map(str.split, path.read_text().splitlines()))
    wide = [np.concatenate(usual[first : first + 10]) for first in range(0, len(usual), 10)]
    yield "Ten baskets as one, and 200 patterns", written(wide), patterns
    dense = [np.flatnonzero(row) for row in draw.random((30_000, 40)) < 0.85]
    yield "Patterns of 20 items", written(dense), parts(dense, 20)
    yield "Dense: every transaction is sensitive", path, parts(dense, 3)
    large = [draw.choice(20_000, 5_000, replace=False) for _ in range(200)]
    yield "Baskets of 5,000 items", written(large), parts(large, 2)
    unique = list(draw.permutation(1_000_000).reshape(-1, 10))
    yield "A million distinct items", written(unique), parts(unique, 2)
