"""What pgveil 0.1.0 stored opens whole, and the next night goes on from its ledger."""

import shutil
import tomllib
from pathlib import Path

import pytest

import pgveil
from support import postgres
from support.jobs import merge, support

STORED = Path(__file__).with_name("format_1")
JOBS = ["baskets", "lines", "matrix", "table", "query"]
SECRET = {"beer", "diapers"}
SALES = "(9, '2026-04-01', 'beer', 1, 'web'), (9, '2026-04-01', 'diapers', 1, 'web')"
NEXT_NIGHT = {
    "baskets.dat": "\n" + "beer diapers\n" * 4,
    "lines.csv": "o-99,beer,1\no-99,diapers,1\n",
    "matrix.csv": "0,0,0,0,0,0,0,1,1\n" * 4,
}


class Stored:
    def __init__(self, folder, database):
        self.folder, self.database, self.reader = folder, database, database.role()
        shutil.copytree(STORED, folder)
        for name in ("dump.sql", "table.toml"):
            self.edit(name, "format_1_reader", self.reader.name)
        postgres.restore(database.url, (folder / "dump.sql").read_bytes())

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def call(self, operation, job, **options):
        return operation(self.folder / f"{job}.toml", database=self.database.url, **options)

    def rows(self, job):
        return sorted(self.database.query(f'TABLE released."{job}"'))

    def baskets(self, job):
        width = 2 if job == "table" else 1
        return merge(*({row[:width]: {row[width]}} for row in self.rows(job)))

    def grow(self):
        for name, text in NEXT_NIGHT.items():
            with (self.folder / name).open("a") as file:
                file.write(text)
        self.database.query(f"INSERT INTO sales VALUES {SALES}; INSERT INTO returns VALUES {SALES}")


@pytest.fixture
def stored(tmp_path, database):
    return Stored(tmp_path / "jobs", database)


def test_every_release_stands_unchanged(stored):
    stored.database.query('CREATE VIEW built_on_it AS TABLE released."table"')
    for job in JOBS:
        before = stored.rows(job)
        (status,) = stored.call(pgveil.status, job).jobs
        assert status.release.current and status.runs[0].outcome == "published"
        audited = stored.call(pgveil.audit, job)
        assert audited.findings.passed
        assert not any("has changed" in warning for warning in audited.warnings)
        assert stored.call(pgveil.plan, job).new_deletions == 0
        summary = stored.call(pgveil.run, job)
        assert (summary.outcome, summary.warnings) == ("unchanged", [])
        assert summary.deletions == status.release.deletions
        assert stored.rows(job) == before
    assert len(postgres.execute(stored.reader.url, 'TABLE released."table"')) == 49


def test_another_night_keeps_the_ledger(stored):
    before = {job: stored.baskets(job) for job in JOBS}
    stored.grow()
    for job in JOBS:
        # With the other item now the cheaper, a forgotten victim would be published.
        text = (stored.folder / f"{job}.toml").read_text()
        if "sensitivity" not in tomllib.loads(text):
            stored.edit(f"{job}.toml", "[hide]", "[sensitivity]\ndiapers = 9\n\n[hide]")
        summary = stored.call(pgveil.run, job)
        after = stored.baskets(job)
        assert (summary.outcome, summary.removed) == ("published", 0)
        assert {key: after[key] for key in before[job]} == before[job]
        assert summary.patterns[0].support_after == support(after, SECRET)
        assert stored.call(pgveil.audit, job).findings.passed
    assert support(stored.baskets("table"), SECRET) == 0
    assert support(stored.baskets("lines"), SECRET) == 2


def test_a_job_that_was_only_planned_runs(stored):
    assert stored.call(pgveil.run, "planned").deletions == 1
