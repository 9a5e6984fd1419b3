"""Where a job's tables and rows are on a Citus cluster. The rest of the suite runs there too."""

import logging
import re

import psycopg
import pytest

import pgveil
from pgveil import DatabaseError, GuaranteeError, InputError
from support.jobs import LINES, SECRET, command, merge, shoppers, support
from support.postgres import dump, execute, restore, with_parameters

PLACES = """
    SELECT regexp_replace(relname, '^job_[0-9]+_', ''), partmethod = 'h', colocationid,
           pg_relation_size(oid)
    FROM pg_class LEFT JOIN pg_dist_partition ON logicalrelid = oid
    WHERE relname ~ '^job_[0-9]+_[a-z_]+$' AND relkind = 'r'"""
SHARDS = """
    SELECT name, relpersistence::text
    FROM pg_dist_shard JOIN pg_class c ON c.oid = logicalrelid,
         shard_name(logicalrelid, shardid) AS name
    WHERE to_regclass(name) IS NOT NULL"""
LOCAL = "SET citus.enable_ddl_propagation = off; SET citus.enable_manual_changes_to_shards = on"
SMALL = {"items", "files", "restrictive", "itemsets", "recounts", "departed", "nights", "marker"}


@pytest.fixture
def shop(job):
    """Its source is distributed by the key, in a number of shards that is not the default."""
    if not job.database.workers:
        pytest.skip("the server is no Citus cluster")
    job.table(shoppers(1, range(60))).hide(SECRET, sensitivity={"beer": 0})
    job.database.query("SELECT create_distributed_table('lines', 'id', shard_count => 3)")
    return job


def test_large_tables_are_colocated_with_the_source_and_small_ones_replicated(shop, caplog):
    with caplog.at_level(logging.DEBUG, "pgveil.sql"):
        shop.run()
    assert "tmp_colocated" not in caplog.text.split("-- load.find_new_items")[1]
    ((group,),) = shop.database.query(
        "SELECT colocationid FROM pg_dist_partition WHERE logicalrelid = 'lines'::regclass"
    )
    places = {name: rest for name, *rest in shop.database.query(PLACES)}
    assert {name for name, (is_hashed, *_) in places.items() if is_hashed is False} == SMALL
    large = [rest for name, rest in places.items() if name not in SMALL]
    assert len(large) > 10
    assert large == [[True, group, 0]] * len(large)
    shown = "Distributed by id, in 3 shards, and colocated with public.lines\n"
    assert shown in shop.command("status").stdout


def test_a_night_reads_the_changed_lines_on_the_workers(shop, caplog):
    shop.database.query("ALTER TABLE lines ADD at integer; UPDATE lines SET at = id")
    shop.set(source=LINES | {"changed": "at"}).run()
    shop.database.query("INSERT INTO lines VALUES (99, 'beer', 99), (99, 'diapers', 99)")
    with caplog.at_level(logging.DEBUG, "pgveil.sql"):
        shop.run()
    assert shop.release()[99] == {"beer"}
    assert "-- changed.read_noted" in caplog.text
    assert "pgveil_result" not in caplog.text


@pytest.mark.parametrize("source", [LINES | {"transaction": "basket"}, {"query": "TABLE lines"}])
def test_a_source_that_cannot_be_colocated_gives_the_same_release(shop, source):
    shop.database.query("ALTER TABLE lines ADD basket integer; UPDATE lines SET basket = id")
    shop.set(source={"transaction": "id", "item": "item"} | source).run()
    baskets = shoppers(1, range(60))
    assert shop.release() == {key: items - {"diapers"} for key, items in baskets.items()}


def test_a_job_from_before_the_cluster_stays_where_it_is(shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pgveil.database.cluster.Cluster.of", lambda *_: None)
        shop.baskets(["beer diapers", "tea"]).run()
    shop.baskets(["beer diapers", "tea", "beer diapers"]).run()
    assert shop.release() == {1: {"beer"}, 2: {"tea"}, 3: {"beer"}}
    assert {is_hashed for _, is_hashed, *_ in shop.database.query(PLACES)} == {None}


def test_a_key_that_cannot_be_hashed_stays_on_the_coordinator(shop):
    query = {"query": "SELECT id::money, item FROM lines", "transaction": "id", "item": "item"}
    assert shop.set(source=query).run().transactions == 60
    assert {is_hashed for _, is_hashed, *_ in shop.database.query(PLACES)} == {None}
    shop.command("drop", "--yes")
    shop.set(source=LINES).run()
    with pytest.raises(InputError, match="cannot hash"):
        shop.set(source=query).run()


def test_a_catalogue_from_before_the_cluster_gets_its_functions_there(shop):
    local = with_parameters(shop.database.url, options="-c citus.enable_ddl_propagation=off")
    assert command("db", "upgrade", "--database", local).returncode == 0
    assert execute(shop.database.workers[0], "SELECT to_regnamespace('pgveil')") == [(None,)]
    role = shop.database.role()
    shop.set(release={"grant": [role.name]}).run()
    assert shop.rows(role.url) == shop.rows() != []


def test_a_restored_dump_closes_the_table_under_the_view(shop, new_database):
    role = shop.database.role()
    shop.set(release={"grant": [role.name]}).run()
    with new_database() as restored:
        restore(restored.url, dump(shop.database.url))
        shop.database, url = restored, with_parameters(role.url, dbname=restored.name)
        shop.table(shoppers(1, range(60))).set(database=restored.url).approved()
        assert shop.rows(url) == shop.rows() != []
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            execute(url, f"SELECT item FROM {shop.private('release')}")


def test_any_mix_of_old_and_new_shards_hides_the_pattern(shop):
    """During a commit, a reader may get some shards from before it and some from after."""
    shop.hide(SECRET, below=5).run()
    old = shop.release()
    shop.table({key: items for key, items in shoppers(1, range(120)).items() if key >= 20})
    shop.approved()
    assert support(merge(old, shop.release()), SECRET) == 4


def test_a_worker_that_has_lost_its_unlogged_tables_is_noticed(shop):
    shop.baskets(" ".join(items) for items in [SECRET, ["tea"]] * 20).run()
    before, worker = shop.release(), shop.database.workers[1]
    tables = ",".join(name for name, kind in execute(worker, SHARDS) if kind == "u")
    execute(worker, f"SET citus.enable_manual_changes_to_shards = on; TRUNCATE {tables}")
    shop.baskets(" ".join(items) for items in [SECRET, ["tea"]] * 21).run()
    assert shop.release() == before | {41: {"beer"}, 42: {"tea"}}
    assert pgveil.audit(shop.path).findings.deletions == 21


@pytest.mark.parametrize("phase", ["look up", "choose", "delete", "verify", "publish"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_run_that_loses_a_worker_publishes_nothing(shop, phase, is_first):
    def kill(now, done):
        if now == phase:
            ended = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
            execute(shop.database.workers[0], f"{ended} WHERE usename = %s", [shop.database.owner])

    old = None if is_first else shop.run() and shop.release()
    shop.table(baskets := shoppers(1, range(80)))
    with pytest.raises(DatabaseError):
        shop.run(progress=kill)
    if is_first:
        assert shop.database.query("SELECT to_regclass('released.shop')") == [(None,)]
    else:
        assert shop.release() == old
    shop.run()
    assert shop.release() == {key: items - {"diapers"} for key, items in baskets.items()}


@pytest.mark.parametrize(
    ("grant", "message"),
    [
        ("GRANT SELECT ON {ledger} TO {role}", r"can read or change pgveil.job_1_ledger_\d+"),
        ("GRANT SELECT ON {release} TO {role}", r"can read or change pgveil.job_1_release_\d+"),
        ("GRANT SELECT (item) ON {lines} TO {role}", r"can read or change public.lines_\d+"),
        (
            "CREATE VIEW a AS TABLE {lines}; CREATE VIEW b AS TABLE a; GRANT SELECT ON b TO {role}",
            "can read or change public.b",
        ),
        (
            "CREATE MATERIALIZED VIEW kept AS TABLE lines; GRANT SELECT ON kept TO PUBLIC",
            "can read or change public.kept",
        ),
        ("GRANT pg_read_all_data TO {role}", "has the powers of pg_read_all_data"),
        (
            "ALTER DEFAULT PRIVILEGES FOR ROLE {owner} GRANT SELECT ON TABLES TO {role}",
            "new tables",
        ),
    ],
)
def test_the_reader_check_covers_the_workers(shop, grant, message):
    role, worker = shop.database.role().name, shop.database.workers[1]
    shop.set(release={"grant": [role]}).run()
    shards = execute(worker, SHARDS)
    names = {re.sub(r".*job_1_|_\d+$", "", name): name for name, _ in shards}
    statement = grant.format(role=role, owner=shop.database.owner, **names)
    execute(worker, f"{LOCAL}; {statement}")
    with pytest.raises(GuaranteeError, match=message):
        shop.run()


def test_a_privilege_that_a_worker_has_lost_is_granted_again(shop):
    role, worker = shop.database.role(), shop.database.workers[1]
    shop.set(release={"grant": [role.name]}).run()
    shards = ",".join(name for name, _ in execute(worker, SHARDS) if "release" in name)
    execute(worker, f"{LOCAL}; REVOKE SELECT ON {shards} FROM {role.name}")
    shop.run()
    assert shop.rows(role.url) == shop.rows() != []


def test_a_job_is_resharded_with_its_source(shop):
    role = shop.database.role()
    shop.set(release={"grant": [role.name]}).run()
    shop.database.query("""
        SET citus.enable_unsafe_triggers = on;
        SELECT alter_distributed_table('lines', shard_count => 4, cascade_to_colocated => true)""")
    shop.table(baskets := shoppers(1, range(80))).run()
    assert shop.release() == {key: items - {"diapers"} for key, items in baskets.items()}
    assert shop.rows(role.url) == shop.rows()
    assert len({group for _, is_hashed, group, _ in shop.database.query(PLACES) if is_hashed}) == 1


def test_a_reader_who_is_removed_loses_the_table_too(shop):
    role = shop.database.role()
    shop.set(release={"grant": [role.name]}).run()
    under = f"SELECT key_1, item FROM {shop.private('release')}"
    assert sorted(execute(role.url, under)) == sorted(shop.rows(role.url))
    shop.set(release=None).run()
    for node in (role.url, with_parameters(shop.database.workers[0], user=role.name)):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            execute(node, under)
