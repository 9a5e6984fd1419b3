"""A source that stays in another database, and a release that goes on to a third."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

import pgveil
from pgveil import DatabaseError, GuaranteeError, InputError
from support import postgres
from support.chains import open_chain, orders, sell, together
from support.jobs import LINES, ROOT, SECRET, support
from support.postgres import client_program, execute, wait_until, with_parameters

TABLES = """
CREATE TYPE size AS ENUM ('small', 'large');
CREATE DOMAIN price AS numeric(6, 2);
CREATE TABLE lines (
    id bigint, item varchar(20), price price, size size, at timestamptz DEFAULT now());
CREATE INDEX ON lines (id); CREATE INDEX ON lines (at);
INSERT INTO lines SELECT id, item, 1.5, 'small', now() - id * interval '1 day'
FROM generate_series(1, 9) AS id, unnest(ARRAY['beer', 'diapers', E'50%\\t\\\\n\\n']) AS item;
CREATE TABLE products AS SELECT DISTINCT item, left(item, 1) AS initial FROM lines"""
TYPES = """
SELECT format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = 'released.shop'::regclass ORDER BY attnum"""


@pytest.fixture
def shop(new_database, job):
    with new_database() as other:
        other.query(TABLES)
        job.other = other
        yield job.set(source=LINES | {"database": other.url}).hide(SECRET)


@pytest.mark.parametrize("origin", [{"table": "lines"}, {"query": "TABLE lines -- all of them"}])
@pytest.mark.parametrize("changed", [{}, {"changed": "at"}])
def test_the_release_has_the_sources_rows_and_types(shop, origin, changed):
    source = {"transaction": "id", "item": "item", "database": shop.other.url}
    shop.set(source=source | origin | changed, release={"columns": ["price", "size"]}).run()
    types = ["bigint", "character varying(20)", "numeric(6,2)", "text"]
    assert [kind for (kind,) in shop.database.query(TYPES)] == types
    source_rows = shop.other.query("SELECT id, item, price, size::text FROM lines")
    assert set(shop.rows()) < set(source_rows) and len(shop.rows()) == 18
    shop.other.query("INSERT INTO lines VALUES (10, 'beer'), (10, 'diapers')")
    assert (shop.run().inserted, support(shop.release(), SECRET)) == (1, 0)
    assert shop.run().outcome == "unchanged"
    assert pgveil.audit(shop.path).findings.passed
    assert shop.other.query("SELECT nspname FROM pg_namespace WHERE nspname = 'pgveil'") == []


def test_the_product_list_is_beside_the_source(shop):
    shop.set(products={"table": "products"}, groups={"b": {"initial": "b"}}).hide(["b", "diapers"])
    assert shop.run().deletions == 9


def restart(server, wal_level):
    execute(server.url, f"ALTER SYSTEM SET wal_level = {wal_level}")
    execute(server.url, "ALTER SYSTEM SET max_wal_senders = 10")
    server.crash()
    server.start()


def test_the_source_may_be_a_standby(job, private_server):
    restart(private_server, "replica")
    execute(private_server.url, TABLES)
    execute(private_server.url, "COPY (SELECT WHERE false) TO PROGRAM 'touch standby.signal'")
    private_server.crash()
    private_server.start()
    assert execute(private_server.url, "SELECT pg_is_in_recovery()") == [(True,)]
    source = {"query": "TABLE lines", "transaction": "id", "item": "item", "changed": "at"}
    job.set(source=source | {"database": private_server.url}).hide(SECRET)
    assert [job.run().outcome for _ in range(2)] == ["published", "unchanged"]


def test_the_readers_are_checked_there_too(shop):
    reader = shop.database.role()
    summary = shop.set(release={"grant": [reader.name]}).run()
    assert any("no other way to read it" in warning for warning in summary.warnings)
    shop.other.query("GRANT SELECT ON lines TO PUBLIC")
    with pytest.raises(
        GuaranteeError, match=f'In {shop.other.name}.*"{reader.name}" can read lines'
    ):
        shop.run()


def test_a_query_cannot_write_there(shop):
    shop.other.query("CREATE SEQUENCE counter")
    query = "SELECT id, item, nextval('counter') AS n FROM lines"
    shop.set(
        source={"query": query, "transaction": "id", "item": "item", "database": shop.other.url}
    )
    with pytest.raises(InputError, match="tries to write"):
        shop.run()


def test_a_type_that_the_jobs_database_lacks_is_named(shop):
    shop.other.query("CREATE TYPE pair AS (a integer); ALTER TABLE lines ADD extra pair")
    with pytest.raises(InputError, match=r'"extra" needs public\.pair'):
        shop.set(release={"columns": ["extra"]}).run()


@pytest.mark.parametrize("fault", [{}, {"dbname": "missing"}])
def test_no_output_has_the_password(shop, fault):
    password = re.search(r":(\w+)@", shop.other.url)[1]
    shop.set(source=LINES | {"database": with_parameters(shop.other.url, **fault)})
    log = shop.folder / "log.sql"
    outputs = [shop.command(name, "--log-sql", log) for name in ("run", "plan", "status")]
    assert outputs[0].returncode == (1 if fault else 0)
    stored = shop.database.query(
        "SELECT r::text FROM pgveil.runs r UNION SELECT origin FROM pgveil.origins"
    )
    assert password not in str([outputs, log.read_text(), stored])
    if fault:
        with pytest.raises(DatabaseError, match=r"from source\.database"):
            shop.run()


def test_the_recipe_replicates_the_releases_and_nothing_else(job, private_server):
    restart(private_server, "logical")
    Path(conninfo_to_dict(private_server.url)["host"]).parent.chmod(0o755)  # for the other server
    with postgres.fresh_database(private_server.url) as own, postgres.private_server() as facing:
        job.database = own
        partners = [{"name": "a", "holding": ["beer"]}, {"name": "b", "columns": ["quantity"]}]
        open_chain(job.set(database=own.url), orders(0, range(50))).set(partners=partners).run()
        recipe = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/delivery.md").read_text(), re.S)[1]
        path = f"{Path(client_program('psql')).parent}:{os.environ['PATH']}"
        variables = os.environ | {"JOB": own.admin_url, "PARTNERS": facing.url, "PATH": path}
        subprocess.run(["bash", "-eo", "pipefail", "-c", recipe], env=variables, check=True)

        def views(url):
            return [sorted(execute(url, f"TABLE released.{name}")) for name in "ab"]

        try:
            for _ in range(2):
                wait_until(lambda: views(facing.url) == views(own.url))
                sell(job, orders(1, range(50, 80)))
                own.query("DELETE FROM lines WHERE id < 10")
                assert not any("publication" in warning for warning in job.run().warnings)
            assert together(views(facing.url)[1]) == 0
            assert (
                len(execute(facing.url, "SELECT 1 FROM pg_tables WHERE schemaname = 'pgveil'")) == 2
            )
        finally:
            execute(facing.url, "DROP SUBSCRIPTION releases")
