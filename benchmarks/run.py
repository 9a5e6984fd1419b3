"""Time pgveil on a PostgreSQL server, and print Markdown tables."""

import argparse
from pathlib import Path

from extremes import commands, extremes, start_up
from formats import formats
from groups import groups
from harness import scratch
from history import history
from nightly import NIGHT, SOURCES, nightly, queries
from quest import write_baskets

SUITES = ("nightly", "queries", "commands", "groups", "history", "formats", "extremes", "start-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="a superuser's URL; each suite makes a scratch database")
    parser.add_argument("--suite", action="append", choices=SUITES, help="all, if none is given")
    parser.add_argument("--transactions", type=int, default=1_000_000, help="of ten items or so")
    parser.add_argument("--file", type=Path, help="a basket file to use instead of generated data")
    nights = parser.add_argument_group("for the suites nightly and history")
    nights.add_argument("--source", action="append", choices=SOURCES)
    nights.add_argument("--below", default="1")
    nights.add_argument("--strategy", default="scs")
    nights.add_argument("--groups", action="store_true", help="and partners, for history")
    nights.add_argument("--copies", type=int, nargs="+", default=[1, 10], help="for history")
    options = parser.parse_args()
    for suite in options.suite or SUITES:
        print(f"\n## {suite}\n")
        with scratch(options.database) as bench:
            baskets = (options.file or bench.folder / "quest.dat").absolute()
            if suite in SUITES[:5] and not options.file:
                write_baskets(baskets, options.transactions + 2 * NIGHT, seed=1)
            hide = {"below": options.below, "strategy": options.strategy}
            if suite == "history":
                kinds = options.source or ["changed", "folder"]
                history(bench, baskets, kinds, options.copies, hide, with_groups=options.groups)
            elif suite == "nightly":
                nightly(bench, baskets, options.source or list(SOURCES), hide)
            elif suite in SUITES[:4]:
                {"queries": queries, "commands": commands, "groups": groups}[suite](bench, baskets)
            else:
                {"formats": formats, "extremes": extremes, "start-up": start_up}[suite](bench)


if __name__ == "__main__":
    main()
