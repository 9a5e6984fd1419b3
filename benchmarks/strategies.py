"""Every strategy on job files: deletions, lost itemsets and the time of `plan` on loaded data."""

import argparse
import tomllib
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from harness import Bench, print_table, scratch
from pgveil.hiding.strategies.registry import STRATEGIES

RECORDED = tomllib.loads(Path(__file__).with_name("recorded.toml").read_text())

Points = dict[str, tuple[int, float]]
"""For each strategy or tool, the itemsets that it loses and the seconds that it takes."""


def rows(bench: Bench, jobs: list[Path], plots: dict[str, Points]) -> Iterator[list[str]]:
    for job in jobs:
        plan = ("plan", job, "--database", bench.url)
        bench.command(*plan, "--strategy", "preserve")  # loads the data and compiles the search
        for below in (1, tomllib.loads(job.read_text())["mining"]["min_support"]):
            cells, plots[job.stem] = [job.stem, f"{below:,}"], {}
            for strategy in STRATEGIES:
                timing = bench.command(*plan, "--below", below, "--strategy", strategy)
                deletions, lost = timing.result["deletions"], timing.result["lost_itemsets"]
                unproven = "*" if timing.result["proven"] is False else ""
                cells.append(f"{deletions:,}{unproven} / {lost:,}, {timing.seconds:.1f} s")
                plots[job.stem][strategy] = lost, timing.seconds
            yield cells


def draw(plots: dict[str, Points], path: Path) -> None:
    lines = -(-len(plots) // 3)
    figure = Figure(figsize=(11, 3.2 * lines), layout="constrained")
    for number, (name, ours) in enumerate(plots.items(), 1):
        axes = figure.add_subplot(lines, 3, number, title=name, xscale="log", xlim=(0.3, 2000))
        theirs = {tool: (f["lost"], f["seconds"]) for tool, f in RECORDED.get(name, {}).items()}
        for label, (lost, seconds) in (ours | theirs).items():
            marker = "s" if label in theirs else "*" if label == "preserve" else "o"
            axes.plot(seconds, lost, marker, label=label, markersize=13 if marker == "*" else 6)
        axes.set_ylim(bottom=-0.04 * axes.get_ylim()[1])
        axes.grid(alpha=0.3)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=8)
    figure.supxlabel("Seconds (squares: recorded on another occasion)")
    figure.supylabel("Lost itemsets")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="a superuser's URL")
    parser.add_argument("jobs", type=Path, nargs="+", help="each with min_support as a count")
    parser.add_argument("--plot", type=Path, help="a picture of the rows with below = min_support")
    options = parser.parse_args()
    plots: dict[str, Points] = {}
    with scratch(options.database) as bench:
        header = ("Job", "`below`", *(f"`{strategy}`" for strategy in STRATEGIES))
        print_table(header, rows(bench, options.jobs, plots))
    if options.plot:
        draw(plots, options.plot)


if __name__ == "__main__":
    main()
