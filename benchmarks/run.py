"""Time pgveil on a PostgreSQL server, and print Markdown tables."""

import argparse
from pathlib import Path

from extremes import commands, extremes, start_up
from formats import formats
from groups import groups
from harness import scratch
from nightly import NIGHT, SOURCES, nightly, queries
from quest import write_baskets

SUITES = ("nightly", "queries", "commands", "groups", "formats", "extremes", "start-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="a superuser's URL; each suite makes a scratch database")
    parser.add_argument("--suite", action="append", choices=SUITES, help="all, if none is given")
    parser.add_argument("--transactions", type=int, default=1_000_000, help="of ten items or so")
    parser.add_argument("--file", type=Path, help="a basket file to use instead of generated data")
    parser.add_argument("--source", action="append", choices=SOURCES, help="for the nightly suite")
    parser.add_argument("--below", default="1", help="the nightly suite's target")
    parser.add_argument("--strategy", default="scs", help="the nightly suite's strategy")
    options = parser.parse_args()
    for suite in options.suite or SUITES:
        print(f"\n## {suite}\n")
        with scratch(options.database) as bench:
            baskets = (options.file or bench.folder / "quest.dat").absolute()
            if suite in SUITES[:4] and not options.file:
                write_baskets(baskets, options.transactions + 2 * NIGHT, seed=1)
            if suite == "nightly":
                hide = {"below": options.below, "strategy": options.strategy}
                nightly(bench, baskets, options.source or list(SOURCES), hide)
            elif suite in SUITES[:4]:
                {"queries": queries, "commands": commands, "groups": groups}[suite](bench, baskets)
            else:
                {"formats": formats, "extremes": extremes, "start-up": start_up}[suite](bench)


if __name__ == "__main__":
    main()
