"""A job in a folder of its own, driven as a user would drive it."""

import json
import random
import re
import subprocess
import sys
from collections import defaultdict
from operator import itemgetter
from pathlib import Path

import psycopg
import pytest
from psycopg.sql import SQL, Identifier

import pgveil
from support.postgres import execute

ROOT = Path(__file__).parents[2]
PAPER = ["A B C E F", "B C D", "A C D F", "A E", "B C D E", "A C D E"]
SECRET = ["beer", "diapers"]
LINES = {"table": "lines", "transaction": "id", "item": "item"}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "pgveil", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        **({"stdin": subprocess.DEVNULL} if "input" not in options else {}) | options,
    )


def support(baskets, items):
    return sum(set(items) <= basket for basket in baskets.values())


def merge(*releases):
    merged = defaultdict(set)
    for release in releases:
        for key, basket in release.items():
            merged[key] |= basket
    return dict(merged)


class Job:
    """At first, the paper's example."""

    def __init__(self, folder, database, name="shop"):
        self.folder, self.database, self.name = folder, database, name
        self.path = folder / f"{len(list(folder.glob('*.toml')))}.toml"
        self.keys = {
            "name": name,
            "database": database.url,
            "hide": {"below": 1, "patterns": [["A", "C"], ["C", "D"]]},
            "sensitivity": {"A": 0},
        }
        self.baskets(PAPER)

    def set(self, **tables):
        """Replace whole tables or top-level keys. None removes one."""
        self.keys = {key: value for key, value in (self.keys | tables).items() if value is not None}
        lines = (f"{key} = {toml(value)}\n" for key, value in self.keys.items())
        self.path.write_text("".join(lines), encoding="utf-8")
        return self

    def hide(self, *patterns, below=1, sensitivity=None, **keys):
        hide = {"below": below, "patterns": [list(p) if type(p) is str else p for p in patterns]}
        return self.set(hide=hide | keys, sensitivity=sensitivity)

    def file(self, name, text, **keys):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.set(source={"file": name, **keys})

    def baskets(self, lines):
        text = "".join(f"{line}\n" for line in lines)
        return self.file(f"{self.path.stem}.dat", text, layout="baskets", separator=" ")

    def table(self, baskets):
        """Make the table `lines` hold exactly these baskets, by id."""
        rows = [(key, item) for key, items in baskets.items() for item in items]
        with psycopg.connect(self.database.url) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS lines (id integer, item text)")
            connection.execute("DELETE FROM lines")
            with connection.cursor().copy("COPY lines FROM STDIN") as copying:
                for row in rows:
                    copying.write_row(row)
        return self.set(source=LINES)

    def run(self, **options):
        return pgveil.run(self.path, **options)

    def held(self, **options):
        """The error of a run that must be held."""
        with pytest.raises(pgveil.HeldError) as held:
            self.run(**options)
        return held.value

    def approved(self, **options):
        """A run that is approved if it is held."""
        try:
            return self.run(**options)
        except pgveil.HeldError as held:
            return self.run(approve=held.approval, **options)

    def plan(self, **options):
        return pgveil.plan(self.path, **options)

    def command(self, name, *arguments, **options):
        return command(name, self.path, *arguments, **options)

    def rows(self, url=None, view=None):
        """In the order in which a plain SELECT gives them. On a cluster, in that of their keys."""
        select = SQL("SELECT * FROM {}").format(Identifier("released", view or self.name))
        rows = execute(url or self.database.url, select)
        return sorted(rows, key=itemgetter(0)) if self.database.workers else rows

    def edit(self, statement, params=None):
        """Write to a view by hand. Citus refuses that, so there it goes to the view's table."""
        if self.database.workers:
            if re.search(r"VIEW .* FROM lines", statement):
                self.database.query("SELECT citus_add_local_table_to_metadata('lines')")
            if written := re.match(r"(INSERT INTO|DELETE FROM|UPDATE) (released\.\w+)", statement):
                table = self.table_under(written[2])
                statement = statement.replace(written[2], table).replace(" id ", " key_1 ")
        self.database.query(statement, params)

    def table_under(self, view):
        ((query,),) = self.database.query("SELECT pg_get_viewdef(%s)", [view])
        return re.search(r"FROM ([\w.]+)", query)[1]

    def release(self):
        return merge(*({key: {item}} for key, item, *_ in self.rows()))

    def private(self, table):
        ((number,),) = self.database.query(
            "SELECT id FROM pgveil.jobs WHERE name = %s", [self.name]
        )
        return f"pgveil.job_{number}_{table}"

    def outcomes(self):
        return [run.outcome for run in reversed(pgveil.status(self.path).jobs[0].runs)]


def reasons(held):
    return [hold.reason for hold in held.holds]


def shoppers(seed, keys, products=60):
    """Baskets of a few products each. A third also hold beer and diapers."""
    draw = random.Random(seed)
    names = [f"product {number}" for number in range(products)]
    return {
        key: {*draw.sample(names, draw.randint(1, 5)), *SECRET * (draw.random() < 1 / 3)}
        for key in keys
    }
