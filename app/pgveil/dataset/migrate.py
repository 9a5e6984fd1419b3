"""Migrations for a job's own tables, which Alembic does not see.

`pgveil.jobs.layout` says which of them a job has had. They run under the job's lock.
"""

from dataclasses import replace

from psycopg.sql import Identifier

from pgveil.catalogue.releases import ReleaseRecord, last_release, published_views, save_view
from pgveil.catalogue.schema import releases, sources
from pgveil.dataset import edits, ledger
from pgveil.dataset.dataset import Dataset
from pgveil.shape import Column, Shape


def upgrade(dataset: Dataset) -> None:
    if dataset.job.schema_version() < 2:
        dataset.job.session.retry_ddl("upgrade the job's tables", lambda: _to_version_2(dataset))


def _to_version_2(dataset: Dataset) -> None:
    """Version 1 forgot the rows that left, and spelt types as the user's search path did."""
    job, last, source = dataset.job, last_release(dataset.job), dataset.intact_source()
    if last and not dataset.has("release", "ledger"):
        last = None
    if last:
        dataset = dataset.shaped(_qualified(dataset, last.shape))
        _upgrade_release(dataset, last)
    if last and source and source.shape == last.shape:
        _rename_columns(dataset, "lines", last.shape)
        job.update(sources, shape=dataset.shape)
        dataset.create_derived_tables()
        if last.shape.positional and source.digest == last.source_digest:
            # It is not on record whether the file's last line was whole.
            job.update(releases, unfinished_digest=dataset.value("load.last_digest"))
    else:
        job.delete(sources)
    job.save_schema_version(2)
    dataset.execute("job.make_private")


def _upgrade_release(dataset: Dataset, last: ReleaseRecord) -> None:
    renamed = _rename_columns(dataset, "release", last.shape)
    for view in published_views(dataset.job).values():
        for old, new in renamed:
            view = replace(view, definition=view.definition.replace(old, new))
        save_view(dataset.job, view)
    dataset.job.update(releases, shape=dataset.shape)
    ledger.create_beside(dataset)
    dataset.execute("migrate.drop_trigger")
    edits.watch(dataset)


def _qualified(dataset: Dataset, shape: Shape) -> Shape:
    table = {"table": dataset.table("release").as_string()}
    types = {name: spelt for name, *spelt in dataset.execute("migrate.release_columns", table)}
    key = zip(shape.stored_key, shape.key, strict=True)
    return replace(
        shape,
        key=tuple(Column(column.name, *types[stored]) for stored, column in key),
        item=Column(shape.item.name, *types["item"]),
        columns=tuple(Column(column.name, *types[column.stored_name]) for column in shape.columns),
    )


def _rename_columns(dataset: Dataset, table: str, old: Shape) -> list[tuple[str, str]]:
    pairs = zip(old.columns, dataset.shape.columns, strict=True)
    renamed = [
        (before.stored_name, after.stored_name) for before, after in pairs if before != after
    ]
    for before, after in renamed:
        names = {"column": Identifier(before), "new_name": Identifier(after)}
        dataset.execute("migrate.rename_column", table=dataset.table(table), **names)
    return renamed
