"""Some of the source's transactions, or all of them."""

from dataclasses import dataclass

from psycopg.sql import Composable

from pgveil.dataset.dataset import Dataset


@dataclass(frozen=True)
class Subset:
    dataset: Dataset
    keys: str | None = None  # the table that lists them; None for all

    @property
    def is_whole(self) -> bool:
        return self.keys is None

    def of(self, table: str) -> Composable:
        """The rows that one of the job's tables has for these transactions."""
        return self.dataset.field(table if self.keys is None else f"{table} of {self.keys}")
