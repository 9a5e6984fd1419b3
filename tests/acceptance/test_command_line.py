import json
import os
import pty
import re
import shutil
import subprocess
import sys
import time

import pytest
from psycopg.conninfo import conninfo_to_dict

from support.jobs import PAPER, ROOT, command
from support.postgres import with_parameters

NAMED = ["beer diapers", "beer diapers milk", "milk"]


def on_a_terminal(*arguments, typed=""):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    process = subprocess.Popen(
        [sys.executable, "-m", "pgveil", *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises((OSError, EOFError)):
        while chunk := terminal.read(4096):
            shown += chunk
        raise EOFError
    process.wait()
    return shown.decode()


def test_the_examples_run_with_no_database(tmp_path):
    assert command("run", ROOT / "examples/paper.toml").returncode == 0
    table = command("sql", "-c", "SELECT count(*) FROM released.paper", "--json")
    assert json.loads(table.stdout)["rows"] == [[17]]

    job = shutil.copytree(ROOT / "examples", tmp_path / "examples") / "shop.toml"

    def rules(*options):
        mined = command("mine", job, "--by", "category", "--rules", "--json", *options)
        return {(*rule["if"], *rule["then"]) for rule in json.loads(mined.stdout)["rules"]}

    def night(file, lines):
        with job.with_name(file).open("a") as grown:
            grown.write(lines)
        return json.loads(command("run", job, "--json").stdout)

    secrets, innocent = {("diapers", "beer"), ("spirits", "mixers")}, ("pasta", "sauces")
    assert rules() >= {*secrets, innocent}
    assert command("run", job).returncode == 0
    assert rules("--released") & {*secrets, innocent} == {innocent}
    assert night("shop.csv", job.with_name("shop-next-day.csv").read_text())["waiting_rows"] > 0
    assert night("shop-products.csv", "wheat beer,beer,Hopfield\n")["waiting_rows"] == 0
    assert json.loads(command("db", "status", "--json").stdout)["running"] is False


def test_a_log_gets_positions_and_plain_lines(job):
    job.baskets(NAMED).hide(["beer", "diapers"])
    for options in ([], ["--start-over", "--json"]):
        done = job.command("run", *options)
        assert "hide.patterns[0]" in done.stdout
        assert not any(word in done.stdout + done.stderr for word in ("beer", "diapers", "\x1b"))
        assert " verify\n" in done.stderr
    assert json.loads(done.stdout)["deletions"] == 2
    assert "beer" not in repr(job.run())
    assert "Nothing has changed" in job.command("run").stdout
    assert "beer" in job.command("run", "--json", "--show-names").stdout


def test_a_terminal_gets_names_and_bars(job):
    shown = on_a_terminal("run", job.baskets(NAMED).hide(["beer", "diapers"]).path)
    assert "beer + diapers" in shown
    assert "━" in shown
    assert 'Did you mean "beer"?' in on_a_terminal("run", job.hide(["bear", "diapers"]).path)


BAD_INPUT = {
    "missing job": (lambda job: job.path.unlink(), 2, "Cannot read the job file"),
    "broken TOML": (lambda job: job.path.write_text("name = "), 2, "not valid TOML"),
    "unknown key": (lambda job: job.set(hid={}), 2, 'Did you mean "hide"?'),
    "missing source": (lambda job: job.set(source={"file": "no.dat"}), 2, "Check source.file"),
    "empty source": (lambda job: job.baskets([]), 2, "empty"),
    "misspelt item": (lambda job: job.hide(["A", "secret"]), 2, "hide.patterns[0][1]"),
    "nothing deletable": (lambda job: job.hide("A", sensitivity={"A": 0}), 2, "nothing to delete"),
    "no privileges": (lambda job: job.set(database=job.database.role().url), 1, "GRANT"),
    "unreachable": (
        lambda job: job.set(database=f"host={job.folder} password=secret"),
        1,
        "Cannot connect",
    ),
    "no such database": (
        lambda job: job.set(database=with_parameters(job.database.url, dbname="nowhere")),
        1,
        "nowhere",
    ),
}


@pytest.mark.parametrize("case", BAD_INPUT)
def test_bad_input_gets_one_message_and_changes_nothing(job, case):
    spoil, code, message = BAD_INPUT[case]
    job.run()
    before = job.rows()
    spoil(job.baskets([*PAPER, "B"]) and job)
    done = job.command("run", "--json")
    (error,) = [line for line in done.stderr.splitlines() if not line[0].isdigit()]
    assert (done.returncode, json.loads(done.stdout)["exit_code"]) == (code, code)
    assert error.startswith("Error: ") and message in error
    assert "secret" not in done.stdout + done.stderr
    assert job.rows() == before
    assert job.database.query("SELECT transactions FROM pgveil.sources") == [(6,)]


def test_drop_asks_first_and_leaves_nothing(job):
    job.run()
    for refusal in ({}, {"input": "n\n"}):
        asked = job.command("drop", **refusal)
        assert (asked.returncode, "forgets its ledger" in asked.stderr) == (2, True)
    assert len(job.rows()) == 17
    assert job.command("drop", input="y\n").returncode == 0
    leftovers = "SELECT relname FROM pg_class WHERE relname ~ '^job_[0-9]' OR relname = 'shop'"
    assert job.database.query(leftovers) == job.database.query("TABLE pgveil.runs") == []


def test_status_shows_the_source_the_release_and_the_runs(job):
    job.run()
    shown = command("status", "shop", "--database", job.database.url).stdout
    assert all(text in shown for text in ("6 transactions", "5 deletions", "published", "verify"))


def test_the_version_is_shown():
    assert command("--version").stdout.startswith("pgveil 0.")


def test_a_held_run_exits_5_with_a_code_that_plan_shows_too(job):
    job.baskets(NAMED).hide(["beer", "diapers"]).run()
    job.hide(["beer", "milk"], below=2)
    held = job.command("run", "--json")
    found, planned = json.loads(held.stdout), json.loads(job.command("plan", "--json").stdout)
    assert (held.returncode, found["exit_code"]) == (5, 5)
    assert [list(hold) for hold in found["holds"]] == [["reason", "message"]]
    assert "diapers" not in held.stdout + held.stderr
    assert "beer + diapers" in planned["holds"][0]["message"]
    assert f"--approve {planned['approval']}" in held.stderr
    assert f"--approve {found['approval']}" in job.command("plan").stdout
    assert job.command("run", "--approve", "0000").returncode == 5
    assert job.command("run", "--approve", found["approval"]).returncode == 0
    shown = job.command("status").stdout
    assert all(text in shown for text in ("held", "Hold (loosened)", "Approved by", "new ledger"))
    assert json.loads(job.command("run", "--json").stdout)["holds"] == []


def test_on_a_terminal_a_held_run_asks(job):
    job.run()
    job.hide("CD")
    assert "Publish all the same?" in on_a_terminal("run", job.path, typed="n\n")
    assert "Approved (loosened)" in on_a_terminal("run", job.path, typed="y\n")
    assert job.outcomes() == ["published", "held", "held", "published"]


def test_purge_says_what_it_gives_up_and_asks_on_a_terminal(job):
    job.table({1: "AC", 2: "CD"}).run()
    job.table({2: "CD"}).run()
    assert "Nothing was erased" in on_a_terminal("purge", job.path, typed="n\n")
    shown = job.command("purge").stdout
    assert "1 transaction that had left" in shown and "If one comes back" in shown


def test_status_by_name_does_not_start_the_embedded_server(job, pgveil_home):
    assert "has not run here" in command("status", "shop").stdout
    job.run()
    done = command("status", "shop")
    assert (done.returncode, job.database.name in done.stderr) == (2, True)
    assert not (pgveil_home / "server").exists()


def test_the_sql_log_has_statements_and_times_and_no_secret(job):
    job.table({1: ["beer", "diapers"], 2: ["milk"]}).hide(["beer", "diapers"])
    query = "SELECT * FROM lines WHERE item <> 'beer 0%'"
    source = {"query": query, "transaction": "id", "item": "item", "ignore": ["beer 1%"]}
    job.set(source=source, mining={"min_support": 1})
    log = job.folder / "log.sql"
    for name in ("plan", "run", "audit"):
        assert job.command(name, "--log-sql", log).returncode == 0
    text = log.read_text()
    assert re.search(r'-- release.stage: [\d.]+ ms\nDELETE FROM "pgveil"."job_1_tmp_staged"', text)
    assert "INSERT INTO pgveil.runs" in text and "audit.transactions" in text
    ((seed,),) = job.database.query("SELECT encode(secret, 'hex') FROM pgveil.jobs")
    password = conninfo_to_dict(job.database.url)["password"]
    assert not any(secret in text for secret in ("beer", "diapers", seed, password))


def test_the_sql_log_marks_each_start_and_a_failed_statement(job):
    job.set(source={"query": "SELECT nothing", "transaction": "id", "item": "item"}).hide("AB")
    log = job.folder / "log.sql"
    assert [job.command("run", "--log-sql", log).returncode for _ in range(2)] == [2, 2]
    text = log.read_text()
    assert text.count("-- Started 2") == text.count("source.define_query: failed after") == 2
    assert log.stat().st_mode & 0o077 == 0


def test_the_sql_log_never_goes_into_another_file(job):
    before = job.path.read_text()
    assert job.command("run", "--log-sql", job.path).returncode == 2
    assert job.path.read_text() == before


def test_a_row_deleted_at_the_sql_prompt_stays_known(job):
    job.table({1: "C", 2: "AC"}).hide("AC", sensitivity={"C": 9}).run()
    delete = f"DELETE FROM {job.private('release')} WHERE key_1 = 1"
    assert job.command("sql", "-c", delete).returncode == 0
    job.table({1: "AC", 2: "AC"}).run()
    assert job.release()[1] == {"C"}


def test_an_idle_night_does_not_import_numpy(job):
    time.sleep(2.1)  # until the file's time can be trusted
    job.run()
    code = "import sys, pgveil; print(pgveil.run(sys.argv[1]).outcome, 'numpy' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code, job.path], text=True)
    assert printed == "unchanged False\n"


@pytest.mark.parametrize("arguments", [["export", "out.csv"], ["status"], ["purge"], ["drop"]])
def test_a_fault_in_the_job_file_names_no_item_in_a_log(job, arguments):
    job.baskets(NAMED).hide(["beer", "diapers"], sensitivity={"beer": -1})
    failed = job.command(*arguments)
    assert (failed.returncode, "[sensitivity]" in failed.stderr) == (2, True)
    assert "beer" not in failed.stderr


def test_output_that_nobody_reads_changes_no_outcome(job):
    def unread(name):
        gone, pipe = os.pipe()
        os.close(gone)
        with os.fdopen(pipe, "wb") as output:
            arguments = [sys.executable, "-m", "pgveil", name, job.path]
            return subprocess.run(arguments, stdout=output, stderr=output).returncode

    job.baskets(NAMED).hide(["beer", "diapers"])
    assert unread("run") == 0
    assert len(job.rows()) == 4
    job.hide(["milk"])
    assert unread("audit") == 3
