"""Databases on a Citus cluster, where each must exist on every node."""

import secrets
from contextlib import ExitStack, contextmanager

import psycopg
from psycopg.conninfo import make_conninfo

IMAGE = "citusdata/citus:13.2"
_TEMPLATE = "pgveil_test_template"


def workers(url):
    """The same connection string for each worker. There are none without Citus."""
    with psycopg.connect(url) as connection:
        if not connection.execute("SELECT to_regclass('pg_dist_node')").fetchone()[0]:
            return []
        found = connection.execute("SELECT * FROM citus_get_active_worker_nodes() ORDER BY 1, 2")
        return [make_conninfo(url, host=host, port=port) for host, port in found]


def template(url):
    """A database that is the same cluster as the URL's, to copy on each node."""
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute("SELECT pg_advisory_lock(hashtext(%s))", [_TEMPLATE])
        if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [_TEMPLATE]).rowcount:
            nodes = admin.execute("SELECT nodename, nodeport FROM pg_dist_node ORDER BY groupid")
            _create_template([url, *workers(url)], nodes.fetchall())
    return _TEMPLATE


def _create_template(urls, nodes):
    for url in urls:
        _execute(url, f"CREATE DATABASE {_TEMPLATE}")
        _execute(make_conninfo(url, dbname=_TEMPLATE), "CREATE EXTENSION citus")
    first = len(nodes) - len(urls[1:])  # the coordinator may not be listed
    _join(make_conninfo(urls[0], dbname=_TEMPLATE), nodes[:first], nodes[first:])
    for url in urls:
        _execute(url, f"ALTER DATABASE {_TEMPLATE} ALLOW_CONNECTIONS false")
        daemon = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = %s"
        _execute(url, daemon, [_TEMPLATE])


def _join(url, coordinators, nodes):
    for node in coordinators:
        _execute(url, "SELECT citus_set_coordinator_host(%s, %s)", node)
    for node in nodes:
        _execute(url, "SELECT citus_add_node(%s, %s)", node)


@contextmanager
def containers():
    """A superuser's URL on a coordinator with two workers."""
    from testcontainers.postgres import PostgresContainer

    options = "-c citus.enable_statistics_collection=off -c citus.shard_count=2"
    with ExitStack() as stack:
        nodes = [
            stack.enter_context(
                PostgresContainer(IMAGE, password=secrets.token_hex(8), driver=None)
                .with_env("POSTGRES_HOST_AUTH_METHOD", "trust")
                .with_command(f"postgres {options}")
            )
            for _ in range(3)
        ]
        client = nodes[0].get_docker_client()
        hosts = [(client.bridge_ip(node.get_wrapped_container().id), 5432) for node in nodes]
        _join(nodes[0].get_connection_url(), hosts[:1], hosts[1:])
        yield nodes[0].get_connection_url()


def _execute(url, statement, params=None):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement, params)
