"""A scratch database and folder, and whole commands timed in processes of their own."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

PGVEIL = str(Path(sys.executable).with_name("pgveil"))

# A child's peak memory starts at its parent's, so a small process stands in between.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_API_CALL = """
import json, sys, time, pgveil
function, arguments, options = json.loads(sys.argv[1])
call = getattr(pgveil, function)
started = time.perf_counter()
call(*arguments, **options)
print(time.perf_counter() - started)
"""


def measure(command: Sequence[object]) -> tuple[float, int, str]:
    """A command's seconds, peak resident bytes and standard output."""
    launched = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    compiling = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # or every start would compile anew
    done = subprocess.run(launched, capture_output=True, text=True, env=compiling)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    output, _, last = done.stdout.rstrip().rpartition("\n")
    seconds, peak = last.split()
    return float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024), output


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: int
    result: dict[str, Any]

    @property
    def phases(self) -> str:
        return ", ".join(f"{name} {s:.1f}" for name, s in self.result.get("phases", {}).items())


@dataclass(frozen=True)
class Bench:
    url: str
    folder: Path

    def job(self, name: str, source: dict[str, Any], **tables: object) -> Path:
        keys = {"name": name, "database": self.url, "source": source, **tables}
        path = self.folder / f"{name}.toml"
        path.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in keys.items()))
        return path

    def command(self, *arguments: object) -> Timing:
        self.settle()
        seconds, peak, output = measure([PGVEIL, *arguments, "--json"])
        return Timing(seconds, peak // 10**6, json.loads(output))

    def api(self, function: str, *arguments: object, **options: object) -> float:
        """Seconds inside one call, in a process that has already imported it."""
        self.settle()
        call = json.dumps([function, list(map(str, arguments)), options])
        return float(measure([sys.executable, "-c", _API_CALL, call])[2])

    def first_runs(self, job: Path) -> tuple[Timing, float]:
        """A job's first run through the command line, and its seconds through the API."""
        timing = self.command("run", job)
        self.drop(job)
        seconds = self.api("run", job)
        self.drop(job)
        return timing, seconds

    def drop(self, job: Path) -> None:
        """Two jobs on one source would be held."""
        self.command("drop", job, "--yes")

    def sql(self, statement: str) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement.encode())
            return cursor.fetchall() if cursor.description else []

    def settle(self) -> None:
        """Finish the last step's writes, so that the next does not pay for them."""
        self.sql("CHECKPOINT")
        os.sync()

    def load_table(self, baskets: Path, first: int = 1) -> None:
        """Add a basket file's lines, from an id on, to the table order_lines."""
        with psycopg.connect(self.url, autocommit=True) as connection, baskets.open() as file:
            connection.execute("CREATE TABLE IF NOT EXISTS order_lines (id bigint, item text)")
            with connection.cursor().copy("COPY order_lines FROM STDIN") as copy:
                for number, items in enumerate(filter(None, map(str.split, file)), 1):
                    if number >= first:
                        copy.write("".join(f"{number}\t{item}\n" for item in items))
            connection.execute("CREATE INDEX IF NOT EXISTS by_order ON order_lines (id)")
            connection.execute("VACUUM ANALYZE order_lines")


@contextmanager
def scratch(server: str) -> Iterator[Bench]:
    """`server` must allow CREATE DATABASE and CHECKPOINT."""
    name = f"pgveil_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as admin, tempfile.TemporaryDirectory() as folder:
        os.environ["PGVEIL_HOME"] = str(Path(folder, "home"))
        admin.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        try:
            yield Bench(make_conninfo(server, dbname=name), Path(folder))
        finally:
            admin.execute(sql.SQL("DROP DATABASE {}").format(sql.Identifier(name)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    print("\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(_cell, row)), "|", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, default=str)
