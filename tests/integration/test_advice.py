"""Only a failure that will pass is said to be worth another try."""

import random

import psycopg
import pytest

from pgveil.database.failures import explained
from pgveil.errors import DatabaseError, InputError
from support.jobs import LINES


def raising(state):
    return f"DO $$ BEGIN RAISE SQLSTATE '{state}'; END $$"


@pytest.mark.parametrize(
    ("statement", "kind", "advice"),
    [
        ("SELECT pg_terminate_backend(pg_backend_pid())", DatabaseError, "safe to try again"),
        (raising("40P01"), DatabaseError, "safe to try again"),
        (raising("55P03"), DatabaseError, "safe to try again"),
        ("SET statement_timeout = 50; SELECT pg_sleep(9)", DatabaseError, "raise statement_t"),
        ("SET TRANSACTION READ ONLY; CREATE TABLE t ()", DatabaseError, "not a standby"),
        (raising("53100"), DatabaseError, "disk"),
        (raising("53400"), DatabaseError, "raise that limit"),
        (raising("55000"), DatabaseError, "server's log"),
        (raising("58P01"), DatabaseError, "server's log"),
        ("SELECT 1" + ", 1" * 2000, InputError, "fewer or shorter columns"),
    ],
    ids=lambda value: str(value)[:36],
)
def test_the_advice_fits(database, statement, kind, advice):
    with psycopg.connect(database.url, autocommit=True) as connection:
        with pytest.raises(kind, match=advice) as caught, explained():
            connection.execute(statement)
        assert ("try again" in str(caught.value)) == ("try again" in advice)


def test_a_key_and_an_item_too_long_for_an_index(job):
    letters = [chr(code) for code in range(0x20000, 0x2A000)]
    key, item = ("".join(random.Random(seed).choices(letters, k=450)) for seed in (1, 2))
    job.database.query("CREATE TABLE lines (id text, item text)")
    job.database.query("INSERT INTO lines VALUES (%s, %s), ('1', 'A'), ('1', 'C')", [key, item])
    done = job.set(source=LINES).hide("AC").command("run", "--show-names")
    assert done.returncode == 2
    assert "too long for a PostgreSQL index" in done.stderr
    assert "try again" not in done.stderr
    assert done.stderr.isascii()
