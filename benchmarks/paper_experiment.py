"""The paper's experiment: hide five patterns in a growing number of transactions.

python benchmarks/paper_experiment.py T10I4D100K.dat

Prints Markdown tables and draws the paper's five figures. docs/paper-experiment.md has the method.
"""

import argparse
import json
import os
import statistics
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

import pgveil
from mining import read_baskets
from pgveil.auditing.findings import Audit
from pgveil.database.embedded import server as embedded
from pgveil.mining.baskets import Baskets
from pgveil.mining.query import Query, mine
from pgveil.operations.drop import drop
from pgveil.policy import Share

ROOT = Path(__file__).parents[1]
JOB = """
name = "{}"
source.file = "baskets.dat"
hide.below = 1
hide.patterns = {}
mining.min_support = "{}"
"""

PATTERNS = 5
SUPPORTS = Share(Fraction("0.006")), Share(Fraction("0.05"))
CONFIDENCES = Fraction("0.325"), Fraction("0.857")
LONGEST = 6
STEPS = 10

# Each metric's title, and the range that the paper reports.
METRICS = {
    "hiding_failure": ("Hiding failure", 0, 0),
    "misses_cost": ("Misses cost", 0, 0.0035),
    "sanitization_rate": ("Sanitization rate", 0, 0.65),
    "dissimilarity": ("Dissimilarity", 0.0023, 0.0031),
}

Pattern = tuple[str, ...]


@dataclass(frozen=True)
class Trial:
    audit: Audit
    seconds: float


def eligible(baskets: Baskets, names: list[str]) -> list[Pattern]:
    """The itemsets of the rules within the paper's ranges."""
    least, most = (share.among(len(baskets)) for share in SUPPORTS)
    query = Query(least, rules=True, min_confidence=CONFIDENCES[0], max_length=LONGEST)
    rules = mine(baskets, names, query).rules
    within = (r for r in rules if r.support <= most and r.confidence <= float(CONFIDENCES[1]))
    return sorted({tuple(sorted(rule.antecedent + rule.consequent)) for rule in within})


def draw(pool: list[Pattern], seed: int) -> dict[str, list[Pattern]]:
    """Five patterns from the whole pool, and five from those that hold one item."""
    holding = defaultdict(list)
    for pattern in pool:
        for item in pattern:
            holding[item].append(pattern)
    groups = [group for _, group in sorted(holding.items()) if len(group) >= PATTERNS]
    if not groups:
        raise SystemExit("Too few patterns lie within the paper's ranges. Use T10I4D100K.")
    random = Random(seed)
    return {
        "random": random.sample(pool, PATTERNS),
        "overlapping": random.sample(random.choice(groups), PATTERNS),
    }


@dataclass(frozen=True)
class Bench:
    """Runs jobs from a scratch folder, on a server of its own."""

    folder: Path
    database: str
    min_support: str

    def trial(self, name: str, lines: list[str], patterns: list[Pattern]) -> Trial:
        job = self.folder / "job.toml"
        job.write_text(JOB.format(name, json.dumps(patterns), self.min_support), "utf-8")
        (self.folder / "baskets.dat").write_text("".join(lines), "utf-8")
        seconds = pgveil.run(job, database=self.database).seconds
        findings = pgveil.audit(job, database=self.database).findings
        drop(job, database=self.database, confirm=bool)  # a second job on the file would be held
        return Trial(findings, seconds)

    def series(self, label: str, lines: list[str], patterns: list[Pattern]) -> list[Trial]:
        """Each size is a new job, so that its time is that of a first run."""
        sizes = (len(lines) * step // STEPS for step in range(1, STEPS + 1))
        return [self.trial(f"{label}_{size}", lines[:size], patterns) for size in sizes]


def plot(series: dict[str, list[Trial]], path: Path) -> None:
    figure = Figure(figsize=(11, 6), layout="constrained")
    *panels, clock, legend = figure.subplots(2, 3).flat
    for label, trials in series.items():
        sizes = [trial.audit.transactions for trial in trials]
        for panel, metric in zip(panels, METRICS, strict=True):
            values = [getattr(trial.audit, metric) for trial in trials]
            panel.plot(sizes, values, "o-", markersize=4, label=f"{label} patterns", clip_on=False)
        clock.plot(sizes, [trial.seconds for trial in trials], "o-", markersize=4)
    for panel, (title, low, high) in zip(panels, METRICS.values(), strict=True):
        panel.axhspan(low, high, color="0.85", label="the paper's range")
        panel.set_title(title)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    clock.set_title("Seconds from file to published view")
    for panel in (*panels, clock):
        panel.set(xlabel="transactions", ylim=(0, panel.get_ylim()[1] * 1.05))
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
        panel.spines[["top", "right"]].set_visible(False)
    legend.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    legend.axis("off")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def print_series(label: str, trials: list[Trial]) -> None:
    patterns = (f"{{{', '.join(p.items)}}} {p.support_before}" for p in trials[-1].audit.patterns)
    print(f"{label.capitalize()} patterns, with their supports: {'; '.join(patterns)}\n")
    titles = [title for title, _, _ in METRICS.values()]
    rows = [
        [
            f"{trial.audit.transactions:,}",
            *(f"{getattr(trial.audit, metric):.2%}" for metric in METRICS),
            f"{trial.audit.lost_itemsets} of {trial.audit.keepable_itemsets}",
            f"{trial.seconds:.2f}",
        ]
        for trial in trials
    ]
    print_table(["Transactions", *titles, "Itemsets lost", "Seconds"], rows)


def print_spread(series: dict[str, list[Trial]]) -> None:
    def spread(trials: list[Trial], metric: str) -> str:
        values = [getattr(trial.audit, metric) for trial in trials]
        return f"{statistics.median(values):.2%} ({min(values):.2%} to {max(values):.2%})"

    rows = [
        [title, *(spread(trials, metric) for trials in series.values())]
        for metric, (title, _, _) in METRICS.items()
    ]
    print_table(["Median (range)", *map(str.capitalize, series)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Repeat the paper's experiment.")
    parser.add_argument("path", type=Path, help="a basket file; the paper's is T10I4D100K")
    parser.add_argument("--min-support", default="0.6%", help="the mining threshold")
    parser.add_argument("--seeds", type=int, default=20, help="draws for the table of spreads")
    parser.add_argument("--image", type=Path, default=ROOT / "docs/images/paper-experiment.png")
    options = parser.parse_args()
    pool = eligible(*read_baskets(options.path))
    print(f"{len(pool)} itemsets lie within the paper's ranges.\n")
    lines = options.path.read_text("utf-8").splitlines(keepends=True)

    with TemporaryDirectory() as scratch, embedded.running(Path(scratch)) as database:
        os.environ["PGVEIL_HOME"] = scratch
        bench = Bench(Path(scratch), database, options.min_support)
        bench.trial("warm_up", lines, pool[:1])  # pays for the imports and the migrations
        series = {label: bench.series(label, lines, five) for label, five in draw(pool, 0).items()}
        for label, trials in series.items():
            print_series(label, trials)
        plot(series, options.image)

        draws = {label: trials[-1:] for label, trials in series.items()}
        for seed in range(1, options.seeds):
            for label, five in draw(pool, seed).items():
                draws[label].append(bench.trial("spread", lines, five))
        print_spread(draws)


if __name__ == "__main__":
    main()
