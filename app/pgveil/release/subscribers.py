"""Warnings for what logical replication would leave on a partners' server without a word."""

from collections.abc import Iterator
from dataclasses import dataclass

import psycopg

from pgveil.catalogue.releases import published_views
from pgveil.dataset.dataset import Dataset
from pgveil.release.view import views_of
from pgveil.suggest import some


@dataclass(frozen=True)
class Subscribers:
    """As they are before a command changes anything."""

    publications: list[str]
    definitions: dict[str, str]  # of the views

    @classmethod
    def of(cls, dataset: Dataset) -> Subscribers:
        views = published_views(dataset.job).values()
        return cls(dataset.column("readers.subscribed"), {v.name: v.definition for v in views})

    def left_behind(self, dataset: Dataset) -> Iterator[str]:
        if self.publications and Subscribers.of(dataset) != self:
            yield (
                f"The job's views have changed, and the publication {some(self.publications)} does "
                "not carry that. Its subscribers keep the old views with their rows. Drop those "
                "there, and set up the replication anew."
            )

    def stuck(self, dataset: Dataset) -> Iterator[str]:
        """A subscriber finds a deleted line by comparing all its columns."""
        views = views_of(dataset) if self.publications else []
        for column in {column: None for view in views for column in view.dataset.shape.columns}:
            try:
                with dataset.connection.transaction():
                    dataset.execute("readers.compare", declaration=column.declaration)
            except psycopg.errors.UndefinedFunction:
                yield (
                    f'The released column "{column.name}" is of type {column.type}, which cannot '
                    "be compared. A subscriber stops at the first row that is deleted, and keeps "
                    "it. Cast the column to text in source.query."
                )
