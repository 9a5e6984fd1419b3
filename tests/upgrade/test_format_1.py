"""What pgveil 0.1.0 stored opens whole, and the next night goes on from its ledger."""

import hashlib
import shutil
import tomllib
from pathlib import Path

import pytest

import pgveil
from support import postgres
from support.jobs import command, merge, reasons, support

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

    def held(self, job):
        with pytest.raises(pgveil.HeldError) as held:
            self.call(pgveil.run, job)
        return held.value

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


def test_the_stored_policy_is_what_a_change_is_judged_by(stored):
    stored.edit("lines.toml", ', { items = ["jam"], below = 2 }', "")
    held = stored.held("lines")
    assert reasons(held) == ["loosened"]
    summary = stored.call(pgveil.run, "lines", approve=held.approval)
    assert (summary.inserted, summary.deletions) == (4, 3)  # the jam that was taken back


def test_a_last_line_that_was_half_written_may_be_finished(stored):
    stored.edit("baskets.dat", "rice be", "rice beer\n")
    assert stored.call(pgveil.run, "baskets").outcome == "published"
    assert stored.baskets("baskets")[40,] == {"rice", "beer"}


def test_a_second_job_on_the_source_is_held(stored):
    stored.edit("query.toml", 'name = "query"', 'name = "second"')
    assert reasons(stored.held("query")) == ["pooling"]


def test_a_note_in_the_home_still_tells_where_a_job_ran(stored, pgveil_home):
    identity = bytes((stored.folder / "planned.toml").resolve()) + b"\0planned"
    (pgveil_home / "jobs").mkdir()
    (pgveil_home / "jobs" / hashlib.sha256(identity).hexdigest()[:32]).write_text("shop on db:5432")
    with pytest.raises(pgveil.InputError, match="last ran on shop on db:5432"):
        pgveil.run(stored.folder / "planned.toml")
    assert reasons(stored.held("planned")) == ["ledger"]


def test_tables_that_default_privileges_had_opened_are_closed(stored):
    stored.database.query(
        f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {stored.reader.name};"
        f"GRANT SELECT ON ALL TABLES IN SCHEMA pgveil TO {stored.reader.name}"
    )
    assert stored.call(pgveil.run, "table").outcome == "unchanged"


def test_the_reviewed_ddl_upgrades_the_catalogue(stored):
    stored.database.query(command("db", "upgrade", "--sql", "--since", "0001").stdout)
    assert stored.call(pgveil.run, "table").outcome == "unchanged"


def test_tables_of_a_newer_layout_are_refused(stored):
    stored.call(pgveil.run, "query")
    stored.database.query("UPDATE pgveil.jobs SET layout = layout + 1")
    with pytest.raises(pgveil.DatabaseError, match="newer pgveil"):
        stored.call(pgveil.run, "query")


def test_a_published_file_is_read_as_it_was_even_if_in_doubt(stored):
    with (stored.folder / "lines.csv").open("a") as file:
        file.write('o-98,NA,1\no-98,"Fine" nail,1\n')
    warnings = []
    for _ in range(2):  # settled, then stored
        warnings += stored.call(pgveil.run, "lines").warnings
        assert stored.baskets("lines")["o-98",] == {"NA", "Fine nail"}
        stored.grow()
    assert " ".join(warnings).count("The file is read as before, but") == 1
