"""On a cluster, a reader of a view also needs the same columns of the table under it."""

from collections.abc import Iterator

from psycopg.sql import Identifier

from pgveil.dataset.dataset import Dataset
from pgveil.release.view import views_of


def close_to_others(dataset: Dataset) -> None:
    """Close each table to all but the readers of its view."""
    for table, readers in _readers_by_table(dataset):
        for role in _grantees(table) - readers:
            table.execute("shards.revoke", role=Identifier(role))


def open_to_readers(dataset: Dataset) -> None:
    for table, readers in _readers_by_table(dataset):
        for role in readers - _grantees(table):
            table.execute("catalogue.lock_schemas")
            table.execute("shards.grant_schema", role=Identifier(role))
        for role in readers:  # a column may be new, or a worker may have lost the privilege
            table.execute("shards.grant", role=Identifier(role))


def _readers_by_table(dataset: Dataset) -> Iterator[tuple[Dataset, set[str]]]:
    """A job that was restored from a cluster's dump has ordinary tables, which need no reader."""
    if not dataset.has("marker"):
        return
    views = views_of(dataset)
    for table in {one.release: one for one in (dataset, *(v.dataset for v in views))}.values():
        if table.has(table.release):
            own = (view.readers() for view in views if view.dataset.release == table.release)
            yield table, set[str]().union(*own) if dataset.cluster else set()


def _grantees(table: Dataset) -> set[str]:
    return set(table.column("shards.grantees", {"table": table.field("release").as_string()}))
