"""The database that has the source: the job's own, or another that is only read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from psycopg.sql import Composable, Identifier

from pgveil.database.copying import copy_blocks
from pgveil.database.location import named_location
from pgveil.database.relations import (
    Relation,
    define_query,
    describe_query,
    find_relation,
    read_only,
)
from pgveil.database.session import Session, open_session
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.guarantees.readers import refuse_readers_functions
from pgveil.job.model import Job
from pgveil.shape import Column

_SUBJECT = "The source's query or view"


@dataclass(frozen=True)
class OwnDatabase:
    session: Session
    dataset: Dataset
    job: Job

    def relation(self, table: str | None, query: str | None, setting: str) -> Relation:
        view = self.dataset.table(f"tmp_{setting}")
        name = table or define_query(self.session, view, f"{setting}.query", query or "")
        relation = find_relation(self.session, name)
        refuse_readers_functions(self.session, relation, self.job.release.grant)
        return relation

    def column(self, column: Column) -> Column:
        """As the job's database can store it."""
        return column

    def fetch(self, lines: Composable, columns: Composable, *, is_stored: bool) -> Composable:
        """The lines as a relation in the job's database that reads the same each time."""
        if is_stored:
            return lines
        self.session.execute("source.create_result", columns=columns)
        with read_only(self.session, _SUBJECT):
            self.session.execute("source.fill_result", source_lines=lines)
        return Identifier("pg_temp", "pgveil_result")


class OtherDatabase(OwnDatabase):
    def relation(self, table: str | None, query: str | None, setting: str) -> Relation:
        if table:
            return find_relation(self.session, table)
        return describe_query(self.session, f"{setting}.query", query or "")

    def column(self, column: Column) -> Column:
        wanted = {"type": column.base_type, "collation": column.collation}
        has_type, has_collation, _ = self.dataset.row("source.has_type", wanted)
        *_, is_enum = self.session.row("source.has_type", wanted)
        if is_enum and not has_type:
            return Column(column.name)
        is_loose = column.collation in self.session.nondeterministic_collations
        if not has_type or (is_loose and not has_collation):
            needed = column.collation if has_type else column.type
            raise InputError(
                f'The column "{column.name}" needs {needed}, which the job\'s database lacks. '
                "Create that there, or cast it in source.query."
            )
        return column if has_collation or not column.collation else replace(column, collation='"C"')

    def fetch(self, lines: Composable, columns: Composable, *, is_stored: bool) -> Composable:
        self.dataset.execute("source.create_fetched", columns=columns)
        with (
            read_only(self.session, _SUBJECT),
            closing(copy_blocks(self.session, "source.copy_out", source_lines=lines)) as blocks,
            self.dataset.copy("source.copy_fetched") as copying,
        ):
            for block in blocks:
                copying.write(block.data)
        self.dataset.execute("source.analyze_fetched")
        return self.dataset.field("tmp.fetched")


@contextmanager
def source_database(dataset: Dataset, job: Job) -> Iterator[OwnDatabase]:
    """Another database is read from one snapshot, in the job's time zone."""
    if job.source.database is None:
        yield OwnDatabase(dataset.job.session, dataset, job)
        return
    location = named_location(job.source.database, "source.database")
    with open_session(location) as session, session.connection.transaction():
        session.execute("session.one_snapshot")
        session.execute("session.read_only")
        session.execute("session.set_time_zone", {"zone": dataset.value("session.time_zone")})
        yield OtherDatabase(session, dataset, job)
