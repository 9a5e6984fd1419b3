"""A table, view or query as a source. It is read inside the server and never written to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import psycopg
from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.database.relations import Relation, define_query, find_relation, pick_name, reading
from pgveil.database.sql_log import Private
from pgveil.database.statements import listed
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.guarantees.readers import refuse_readers_functions
from pgveil.job.model import Job
from pgveil.shape import Column, Shape
from pgveil.sources.keyed_lines import load_lines
from pgveil.sources.loader import OpenSource, Origin, SnapshotTooOldError
from pgveil.sources.writer import Writer


class TableLoader:
    def __init__(self, job: Job, dataset: Dataset) -> None:
        self._job, self._dataset, self._session = job, dataset, dataset.job.session

    def fingerprint(self) -> None:
        return None

    @contextmanager
    def open(self) -> Iterator[OpenSource]:
        relation = find_relation(self._session, self._job.source.table or self._define_query())
        refuse_readers_functions(self._session, relation, self._job.release.grant)
        shape = self._shape(relation)
        named = (SQL("{} AS {}").format(Identifier(c.name), stored) for stored, c in shape.stored)
        lines: Composable = self._session.compose(
            "fragment.renamed_source", columns=listed(named), relation=relation.name
        )
        if not relation.stored:
            lines = self._run_once(lines)
        if self._session.value("source.was_rewritten"):  # by now, all its tables are locked
            raise SnapshotTooOldError
        yield OpenSource(shape, lambda writer: self._write(writer, relation, lines))

    def origins(self) -> list[Origin]:
        harmless = {find_relation(self._session, name).oid for name in self._job.release.may_read}
        tables = self._dataset.execute("source.tables")
        return [Origin(name, filtered) for oid, name, filtered in tables if oid not in harmless]

    def _define_query(self) -> str:
        view, query = self._dataset.table("tmp_query"), self._job.source.query or ""
        return define_query(self._session, view, "source.query", query)

    def _shape(self, relation: Relation) -> Shape:
        key = _pick(relation, "source.transaction", self._job.source.transaction)
        (item,) = _pick(relation, "source.item", [self._job.source.item or ""])
        place = "[[partners]]" if self._job.partners else "release.columns"
        columns = _pick(relation, place, self._job.release.columns)
        if len({*key, item, *columns}) < len(key) + 1 + len(columns):
            raise InputError(
                "A column is named twice among source.transaction, source.item and "
                f"{place}. Name each once, in one spelling: the key and the item are always "
                "released."
            )
        for column in (*key, item):
            self._check_sortable(relation, column)
        is_loose = item.collation in self._session.nondeterministic_collations
        collation = item.collation if is_loose else None
        # The release has one spelling of each item, so it can use "C", the quickest order to index.
        item = replace(item, collation='"C"') if item.collation else item
        return Shape(key, item, columns, item_collation=collation)

    def _check_sortable(self, relation: Relation, column: Column) -> None:
        name = Identifier(column.name)
        try:
            with self._session.as_user():
                self._session.execute("source.check_sortable", relation=relation.name, column=name)
        except psycopg.errors.UndefinedFunction:
            raise InputError(
                f'The column "{column.name}" is of type {column.type}, which cannot be a key or an '
                "item. Cast it to text in source.query."
            ) from None

    def _run_once(self, lines: Composable) -> Composable:
        self._session.execute("source.create_result", source_lines=lines)
        with reading(self._session, "The source's query or view"):
            self._session.execute("source.fill_result", source_lines=lines)
        return Identifier("pg_temp", "pgveil_result")

    def _write(self, writer: Writer, relation: Relation, lines: Composable) -> int:
        dataset = writer.dataset
        conditions = [
            dataset.compose(
                "fragment.not_blank" if column.name in relation.textual else "fragment.not_null",
                column=stored,
            )
            for stored, column in dataset.shape.stored_row
        ]
        if self._job.source.ignore:
            ignored = Private("source.ignore", listed(map(Literal, self._job.source.ignore)))
            conditions.append(dataset.compose("fragment.not_ignored", ignored=ignored))
        incoming = dataset.compose(
            "fragment.usable_lines", source_lines=lines, conditions=SQL(" AND ").join(conditions)
        )
        if dataset.shape.has_equal_spellings:
            dataset.execute("source.choose_spellings", incoming=incoming)
            incoming = dataset.compose("fragment.canonical_lines", incoming=incoming)
        used = load_lines(writer, incoming)
        return int(dataset.row("source.count", source_lines=lines)[0]) - used


def _pick(relation: Relation, place: str, names: Sequence[str]) -> tuple[Column, ...]:
    known = relation.columns
    return tuple(known[pick_name(known, name, f"{place}: the source")] for name in names)
