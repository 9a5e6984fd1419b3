"""The paper's experiment: hide five patterns in a growing number of transactions.

python benchmarks/paper_experiment.py T10I4D100K.dat

Prints Markdown tables and draws the paper's five figures. docs/paper-experiment.md has the method.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from mining import read_baskets
from pgveil.auditing.assess import assess
from pgveil.auditing.findings import Audit
from pgveil.hiding.planner import decide
from pgveil.mining.baskets import Baskets
from pgveil.mining.query import Query, mine
from pgveil.policy import Share

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from support.situations import make_case, make_policy  # noqa: E402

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


def trial(source: Baskets, names: list[str], patterns: list[Pattern], min_support: Share) -> Trial:
    rows = np.split(np.array(names, object)[source.items], source.starts[1:-1])
    baskets = [row.tolist() for row in rows]
    policy = make_policy(patterns, [1] * len(patterns))
    case = make_case(baskets, policy)
    started = time.process_time()
    decision = decide(case.situation, "scs")
    seconds = time.process_time() - started
    victims = case.victims(decision)
    positions, items = np.array([(t, names.index(item)) for t, item in victims]).T
    release = source.without(positions, items)
    return Trial(assess(source, release, names, policy, min_support), seconds)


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
    clock.set_title("CPU seconds to choose the victims")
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
            f"{trial.seconds:.3f}",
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
    parser.add_argument("--min-support", type=Fraction, default="0.6", help="in percent")
    parser.add_argument("--seeds", type=int, default=20, help="draws for the table of spreads")
    parser.add_argument("--image", type=Path, default=ROOT / "docs/images/paper-experiment.png")
    options = parser.parse_args()
    min_support = Share(options.min_support / 100)
    baskets, names = read_baskets(options.path)
    pool = eligible(baskets, names)
    print(f"{len(pool)} itemsets lie within the paper's ranges.\n")

    parts = [baskets.between(0, len(baskets) * step // STEPS) for step in range(1, STEPS + 1)]
    series = {}
    for label, patterns in draw(pool, 0).items():
        series[label] = [trial(part, names, patterns, min_support) for part in parts]
        print_series(label, series[label])
    plot(series, options.image)

    draws = defaultdict(list)
    for seed in range(options.seeds):
        for label, patterns in draw(pool, seed).items():
            draws[label].append(trial(baskets, names, patterns, min_support))
    print_spread(draws)


if __name__ == "__main__":
    main()
