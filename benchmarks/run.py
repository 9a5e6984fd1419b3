"""Time pgveil on a PostgreSQL server, and print Markdown tables."""

import argparse
from pathlib import Path

from extremes import commands, extremes, start_up
from formats import formats
from groups import groups
from harness import scratch
from nightly import nightly
from quest import write_baskets

SUITES = ("nightly", "commands", "groups", "formats", "extremes", "start-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="a superuser's URL; each suite makes a scratch database")
    parser.add_argument("--suite", action="append", choices=SUITES, help="all, if none is given")
    parser.add_argument("--transactions", type=int, default=1_000_000, help="of ten items or so")
    parser.add_argument("--file", type=Path, help="a basket file to use instead of generated data")
    parser.add_argument("--file-only", action="store_true", help="only the basket file as a source")
    options = parser.parse_args()
    for suite in options.suite or SUITES:
        print(f"\n## {suite}\n")
        with scratch(options.database) as bench:
            baskets = (options.file or bench.folder / "quest.dat").absolute()
            if suite in SUITES[:3] and not options.file:
                write_baskets(baskets, options.transactions * 101 // 100, seed=1)
            if suite == "nightly":
                nightly(bench, baskets, options.file_only)
            elif suite in ("commands", "groups"):
                {"commands": commands, "groups": groups}[suite](bench, baskets)
            else:
                {"formats": formats, "extremes": extremes, "start-up": start_up}[suite](bench)


if __name__ == "__main__":
    main()
