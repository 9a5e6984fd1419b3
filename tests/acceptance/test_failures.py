"""However a run ends, a reader gets the old release or the new, and the next run succeeds."""

import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import psycopg
import pytest

import pgveil
from support import postgres
from support.jobs import PAPER, Job
from support.postgres import wait_until

PHASES = ["load", "look up", "choose", "delete", "verify", "publish", "commit"]
RELATIONS = "SELECT relname FROM pg_class WHERE relnamespace = 'pgveil'::regnamespace ORDER BY 1"
WRITING = "SELECT backend_xid::text FROM pg_stat_activity WHERE pid = %s"
# The real command, but for a pause at the start of one phase.
PAUSING = """
import sys
from pgveil.cli import main, terminal
def pause(phase, wanted=sys.argv.pop(1)):
    if phase == wanted:
        print(flush=True)
        sys.stdin.readline()
terminal._log = pause
main.main()
"""


def backend(job, condition="true"):
    return job.database.admin(
        "SELECT pid FROM pg_stat_activity WHERE application_name = 'pgveil' "
        f"AND datname = current_database() AND {condition}"
    )


@contextmanager
def paused_run(job, phase):
    """For "commit", every row is written and the server waits on a lock to record the run."""
    arguments = ["publish" if phase == "commit" else phase, "run", job.path]
    arguments += ["--approve", job.approval]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-c", PAUSING, *arguments], text=True, **pipes
    ) as process:
        assert process.stdout.readline() == "\n"
        blocker = psycopg.connect(job.database.url)
        try:
            if phase == "commit":
                blocker.execute("SELECT FROM pgveil.runs WHERE outcome = 'running' FOR SHARE")
                print(file=process.stdin, flush=True)
                wait_until(lambda: backend(job, "wait_event_type = 'Lock'"))
            yield process
        finally:
            blocker.close()
        process.stdin.close()
        process.errors = process.stderr.read()


@contextmanager
def reading(job):
    """Collects every release that a busy reader gets."""
    seen, done = set(), threading.Event()

    def read():
        while not done.wait(0.005):
            with suppress(psycopg.OperationalError):  # only while the server is down
                seen.add(frozenset(job.rows()))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield seen
    finally:
        done.set()
        reader.join()


@contextmanager
def surviving(job):
    """The next run has rows to add and rows to take back."""
    job.run()
    old, relations = frozenset(job.rows()), job.database.query(RELATIONS)
    job.baskets([*PAPER, "C D X", "Y Z"]).hide("AC", "CD", "BE")
    job.approval = job.held().approval
    with reading(job) as seen:
        yield
        wait_until(lambda: not backend(job))
        assert frozenset(job.rows()) == old
        assert job.database.query(RELATIONS) == relations
        summary = job.run(approve=job.approval)
    assert (summary.inserted, summary.removed, summary.deletions) == (4, 2, 8)
    assert old in seen and seen <= {old, frozenset(job.rows())}
    assert job.outcomes() == ["published", "held", "interrupted", "published"]


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run(job, phase, number):
    with surviving(job):
        with paused_run(job, phase) as process:
            ((transaction,),) = job.database.admin(WRITING, backend(job)[0])
            process.send_signal(number)
            wait_until(lambda: not backend(job, f"backend_xid::text = '{transaction}'"))
        assert process.returncode == (143 if number == signal.SIGTERM else -number)
        assert "Traceback" not in process.errors


@pytest.mark.parametrize("phase", ["load", "verify", "commit"])
def test_a_cut_connection(job, phase):
    with surviving(job):
        with paused_run(job, phase) as process:
            job.database.admin("SELECT pg_terminate_backend(%s::integer, 10000)", backend(job)[0])
        assert process.returncode == 1
        assert "safe to try again" in process.errors


@pytest.mark.parametrize("phase", ["look up", "commit"])
def test_a_server_that_stops_abruptly(tmp_path, private_server, phase):
    with postgres.fresh_database(private_server.url) as database:
        job = Job(tmp_path, database)
        with surviving(job):
            with paused_run(job, phase) as process:
                private_server.crash()
            assert process.returncode == 1
            private_server.start()


def test_an_audit_after_a_crash_reads_the_source_again(tmp_path, private_server):
    with postgres.fresh_database(private_server.url) as database:
        job = Job(tmp_path, database)
        job.run()
        private_server.crash()
        private_server.start()
        assert pgveil.audit(job.path).findings.deletions == 5


@pytest.mark.parametrize("options", [[], ["--no-unlogged-table-data"]])
def test_a_restored_dump_carries_on(job, new_database, options):
    job.run()
    first = job.release()
    script = postgres.dump(job.database.url, *options)
    with new_database() as restored:
        postgres.restore(restored.url, script)
        job.database = restored
        job.set(database=restored.url, sensitivity={"D": 9}).baskets([*PAPER, "C D"])
        summary = job.run()
        (warning,) = summary.warnings
        assert (summary.new_deletions, "last ran on" in warning) == (1, True)
        assert job.release() == first | {7: {"C"}}
