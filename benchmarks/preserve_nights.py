"""Itemsets lost after a first run and some nights: by `preserve`, by `scs`, and by a fresh plan.

python benchmarks/preserve_nights.py retail.dat --seeds 1 2 3

Each seed shuffles the baskets, and draws the patterns from the first run's frequent itemsets. The
fresh plan is what `preserve` does when it sees all the baskets at once and expects no
more. This calls the planner as its unit tests do, so it needs no database.
"""

import argparse
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from harness import print_table
from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.inputs import RowState
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import count_supports
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.lattice import Lattice
from pgveil.mining.miner import frequent_itemsets
from pgveil.policy import Count, Share

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.planner_inputs import make_case, make_policy

Row = tuple[int, str]  # the position of a basket, and an item
Victims = set[Row]
States = dict[Row, RowState]


def victims_in(states: States) -> Victims:
    return {row for row, state in states.items() if state == RowState.HIDDEN}


@dataclass(frozen=True)
class Trial:
    baskets: Baskets
    patterns: list[tuple[int, ...]]
    below: int
    min_support: Share

    def run(self, strategy: str, size: int, states: States, min_support: Count | Share) -> States:
        """The states of the possible victims after a run on the first `size` baskets."""
        patterns = [set(map(str, pattern)) for pattern in self.patterns]
        policy = make_policy(patterns, [self.below] * len(patterns))
        source = self.baskets.between(0, size)
        named = [part.tolist() for part in np.split(source.items.astype(str), source.starts[1:-1])]
        case = make_case(named, policy, states, min_support)
        rows = [(t, item) for t in case.sensitive for item in named[t] if item in policy.items]
        hidden = dict.fromkeys(case.victims(decide(case.inputs, strategy)), RowState.HIDDEN)
        return dict.fromkeys(rows, RowState.PUBLISHED) | states | hidden

    def nightly(self, strategy: str, sizes: list[int]) -> Victims:
        states: States = {}
        for size in sizes:
            states = self.run(strategy, size, states, self.min_support)
        return victims_in(states)

    def fresh(self, size: int) -> Victims:
        return victims_in(self.run("preserve", size, {}, Count(self.min_support.among(size))))

    def lost(self, victims: Victims, size: int) -> int:
        source, min_support = self.baskets.between(0, size), self.min_support.among(size)
        rows = np.array([(t, int(item)) for t, item in victims if t < size], np.int64)
        release = source.without(*rows.reshape(-1, 2).T)
        frequent = frequent_itemsets(source, min_support)
        keepable = frequent.select(~Lattice(frequent).containing(Itemsets.uncounted(self.patterns)))
        return int(np.count_nonzero(count_supports(keepable, release) < min_support))


def draw_trial(lines: list[list[int]], seed: int, options: argparse.Namespace) -> Trial:
    rng, lines = random.Random(seed), lines.copy()
    rng.shuffle(lines)
    baskets = Baskets.of(lines[: options.last], 1 + max(map(max, lines)))
    share = Share(options.percent / 100)
    frequent = frequent_itemsets(baskets.between(0, options.first), share.among(options.first))
    patterns = rng.sample(sorted(one for one in frequent if len(one) > 1), options.patterns)
    return Trial(baskets, patterns, options.below, share)


def rows(lines: list[list[int]], options: argparse.Namespace) -> Iterator[list[object]]:
    first, last = options.first, options.last
    sizes = [*range(first, last, options.night), last]
    for seed in options.seeds:
        trial, started = draw_trial(lines, seed, options), time.process_time()
        ours, papers = trial.nightly("preserve", sizes), trial.nightly("scs", sizes)
        cells = [f"{len(v):,} / {trial.lost(v, last):,}" for v in (ours, papers, trial.fresh(last))]
        ratio = trial.lost(ours, last) / max(trial.lost(papers, last), 1)
        yield [seed, trial.lost(ours, first), *cells, ratio, time.process_time() - started]


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare nightly runs with a fresh plan.")
    parser.add_argument("file", type=Path, help="a basket on each line, with numbers for items")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="a row for each")
    parser.add_argument("--patterns", type=int, default=40)
    parser.add_argument("--below", type=int, default=1)
    parser.add_argument("--percent", type=Fraction, default="0.2", help="min_support")
    parser.add_argument("--first", type=int, default=20_000, help="baskets in the first run")
    parser.add_argument("--night", type=int, default=1_000, help="baskets that each night adds")
    parser.add_argument("--last", type=int, default=29_000, help="baskets in the last run")
    options = parser.parse_args()
    text = options.file.read_text(encoding="utf-8")
    lines = [sorted(set(map(int, line.split()))) for line in text.splitlines() if line.strip()]
    if not 0 < options.first <= options.last <= len(lines):
        parser.error(f"--first and --last must rise, and the file has {len(lines):,} baskets")
    header = ("Seed", "Lost in the first run", "Nightly `preserve`", "Nightly `scs`", "Fresh plan")
    print("Cells with a slash are deletions / lost itemsets after the last run.")
    print_table((*header, "`preserve` to `scs`", "CPU seconds"), rows(lines, options))


if __name__ == "__main__":
    main()
