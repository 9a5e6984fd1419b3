"""`plan` on loaded data against SPMF's FHSAR, on copies of a job's basket file."""

import argparse
import tomllib
from collections.abc import Iterator
from pathlib import Path

from baselines import fhsar
from harness import print_table, scratch


def compare(database: str, path: Path, times: int) -> Iterator[tuple[object, ...]]:
    """Both hide the job's patterns below its min_support, which must be a count."""
    job = tomllib.loads(path.read_text())
    with scratch(database) as bench:
        baskets = bench.folder / "baskets.dat"
        text = (path.parent / job["source"]["file"]).read_text().rstrip() + "\n"
        baskets.write_text(text * times)
        patterns = [list(map(str, pattern)) for pattern in job["hide"]["patterns"]]
        below = job["mining"]["min_support"] * times
        ours = bench.job("job", {"file": baskets}, hide={"below": below, "patterns": patterns})
        transactions = bench.command("plan", ours).result["transactions"]
        bench.sql("VACUUM")
        planned = bench.command("plan", ours)
        seconds, peak = fhsar(baskets, patterns, below / transactions)
        name = f"{path.stem} x {times}"
        yield (
            name,
            planned.seconds,
            planned.megabytes,
            seconds,
            peak // 10**6,
            seconds / planned.seconds,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="a superuser's URL")
    parser.add_argument("jobs", type=Path, nargs="+")
    parser.add_argument("--times", type=int, default=10, help="copies of the data")
    options = parser.parse_args()
    rows = (row for job in options.jobs for row in compare(options.database, job, options.times))
    print_table(("Job", "`plan`, s", "MB", "FHSAR, s", "MB", "Times faster"), rows)


if __name__ == "__main__":
    main()
