"""On a cluster, a reader of a view also needs the same columns of the table under it."""

from psycopg.sql import Identifier

from pgveil.dataset.dataset import Dataset
from pgveil.release.view import views_of


def follow_views(dataset: Dataset) -> None:
    """Open each table to the readers of its view, and to nobody else.

    A job that was restored from a cluster's dump has ordinary tables, which are closed again.
    """
    if not dataset.has("marker"):
        return
    views = views_of(dataset)
    for table in {one.release: one for one in (dataset, *(v.dataset for v in views))}.values():
        if table.has(table.release):
            own = (view.readers() for view in views if view.dataset.release == table.release)
            _open_to(table, set[str]().union(*own) if dataset.cluster else set())


def _open_to(dataset: Dataset, readers: set[str]) -> None:
    table = {"table": dataset.field("release").as_string()}
    grantees = set(dataset.column("shards.grantees", table))
    for role in grantees - readers:
        dataset.execute("shards.revoke", role=Identifier(role))
    for role in readers - grantees:
        dataset.execute("catalogue.lock_schemas")
        dataset.execute("shards.grant_schema", role=Identifier(role))
    for role in readers:  # a column may be new, or a worker may have lost the privilege
        dataset.execute("shards.grant", role=Identifier(role))
