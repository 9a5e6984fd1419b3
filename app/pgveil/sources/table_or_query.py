"""A table, view or query as a source. It is never written to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import psycopg
from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.catalogue.releases import SourceRecord
from pgveil.database.relations import Relation, find_relation, pick_name
from pgveil.database.sql_log import Private
from pgveil.database.statements import listed
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.guarantees.readers import bypasses_elsewhere, own_views
from pgveil.job.model import Job
from pgveil.shape import Column, Shape
from pgveil.sources.changed_column import ChangedColumn
from pgveil.sources.databases import OwnDatabase, source_database
from pgveil.sources.keyed_lines import load_lines
from pgveil.sources.loader import Findings, OpenSource, Origin, SnapshotTooOldError
from pgveil.sources.writer import Writer


class _Lines(NamedTuple):
    fetched: Composable
    colocated: Composable  # the same, though those without a key may be missing
    is_part: bool  # they are only those of the transactions that were written to


class TableLoader:
    """With `full`, it reads all the lines even if the job has `source.changed`."""

    def __init__(self, job: Job, dataset: Dataset, *, full: bool) -> None:
        self._job, self._dataset, self._full = job, dataset, full
        self._findings = Findings([])
        self._changed: ChangedColumn | None = None
        self._start: Composable | None = None

    def fingerprint(self) -> None:
        return None

    def findings(self) -> Findings:
        return self._findings

    @contextmanager
    def open(self, before: SourceRecord | None) -> Iterator[OpenSource]:
        source = self._job.source
        with source_database(self._dataset, self._job) as database:
            relation = database.relation(source.table, source.query, "source")
            shape = self._shape(database, relation)
            if self._dataset.cluster:
                table = relation.name.as_string() if self._is_here(relation) else None
                self._dataset.cluster.follow(shape, table)
            if source.changed:
                (column,) = _pick(database, relation, "source.changed", [source.changed])
                shaped = self._dataset.shaped(shape)
                self._changed = ChangedColumn(shaped, source, column, database.session.database)
                self._start = self._changed.start(before)
            lines = self._read(database, relation, shape, before)
            if database.session.value("source.was_rewritten"):  # by now, all its tables are locked
                raise SnapshotTooOldError
            self._look_around(database)
        yield OpenSource(shape, partial(self._write, relation, lines))

    def _shape(self, database: OwnDatabase, relation: Relation) -> Shape:
        pick = partial(_pick, database, relation)
        key = pick("source.transaction", self._job.source.transaction)
        (item,) = pick("source.item", [self._job.source.item or ""])
        place = "[[partners]]" if self._job.partners else "release.columns"
        columns = pick(place, self._job.release.columns)
        if len({*key, item, *columns}) < len(key) + 1 + len(columns):
            raise InputError(
                f"A column is named twice among source.transaction, source.item and {place}. Name "
                "each once, in one spelling: the key and the item are always released."
            )
        for column in (*key, item):
            _check_sortable(database, relation, column)
        is_loose = item.collation in database.session.nondeterministic_collations
        collation = item.collation if is_loose else None
        # The release has one spelling of each item, so it can use "C", the quickest order to index.
        item = replace(item, collation='"C"') if item.collation else item
        return Shape(key, item, columns, item_collation=collation)

    def _read(
        self, database: OwnDatabase, relation: Relation, shape: Shape, before: SourceRecord | None
    ) -> _Lines:
        changed, start, dataset = self._changed, self._start, self._dataset.shaped(shape)
        columns = shape.stored + ([(Identifier("changed"), changed.column)] if changed else [])
        named = listed(SQL("{} AS {}").format(Identifier(c.name), name) for name, c in columns)
        declared = listed(name + SQL(" ") + column.declaration for name, column in columns)
        every = database.session.compose(
            "fragment.renamed_source", columns=named, relation=relation.name
        )
        is_joinable = self._is_here(relation) and dataset.can_join_source
        if changed and start and before and not self._full:
            if not is_joinable:
                recent = changed.recent(database.session, every, start)
                fetched = database.fetch(recent, declared, is_stored=False)
                lines = dataset.colocated(fetched, declared)
                if not changed.is_reloaded(lines, before):
                    return _Lines(fetched, lines, is_part=True)
            elif not changed.is_reloaded(changed.written(every, start), before):
                lines = changed.noted_lines(every)
                return _Lines(lines, lines, is_part=True)
        fetched = database.fetch(every, declared, is_stored=relation.stored)
        lines = fetched if is_joinable else dataset.colocated(fetched, declared)
        return _Lines(fetched, lines, is_part=False)

    def _is_here(self, relation: Relation) -> bool:
        """Whether it is a table in the job's database."""
        return relation.stored and not self._job.source.database

    def _look_around(self, database: OwnDatabase) -> None:
        """At the tables that the source has read, while they are locked."""
        session, is_elsewhere = database.session, self._job.source.database is not None
        harmless = {find_relation(session, name).oid for name in self._job.release.may_read}
        own = {"own": [] if is_elsewhere else own_views(self._dataset)}
        self._findings.origins.extend(
            Origin(f"{name} in {session.database}" if is_elsewhere else name, filtered)
            for oid, name, filtered in session.execute("source.tables", own)
            if oid not in harmless
        )
        if self._changed:
            self._findings.warnings.extend(self._changed.missing_indexes(session))
        if is_elsewhere:
            bypasses_elsewhere(session, self._job, self._findings.bypasses, self._findings.warnings)

    def _write(self, relation: Relation, read: _Lines, writer: Writer) -> int:
        dataset, (fetched, lines, is_part) = writer.dataset, read
        used = load_lines(writer, self._usable(dataset, relation, lines), is_part=is_part)
        if self._changed:
            writer.note_mark(self._changed.mark(lines, writer.before if is_part else None), is_part)
            if self._start and not is_part:
                self._findings.warnings.extend(self._changed.missed(lines, self._start))
        if is_part and writer.before:
            return writer.before.skipped
        return int(dataset.row("source.count", source_lines=fetched)[0]) - used

    def _usable(self, dataset: Dataset, relation: Relation, lines: Composable) -> Composable:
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
        text = dataset.compose("fragment.as_text", column=Identifier("item"))
        fields = {"source_lines": lines, "conditions": SQL(" AND ").join(conditions), "text": text}
        incoming = dataset.compose("fragment.usable_lines", **fields)
        if not dataset.shape.has_equal_spellings:
            return incoming
        dataset.execute("source.choose_spellings", incoming=incoming)
        return dataset.compose("fragment.canonical_lines", incoming=incoming)


def _pick(
    database: OwnDatabase, relation: Relation, place: str, names: Sequence[str]
) -> tuple[Column, ...]:
    picked = (pick_name(relation.columns, name, f"{place}: the source") for name in names)
    return tuple(database.column(relation.columns[name]) for name in picked)


def _check_sortable(database: OwnDatabase, relation: Relation, column: Column) -> None:
    session, name = database.session, Identifier(column.name)
    try:
        with session.as_user():
            session.execute("source.check_sortable", relation=relation.name, column=name)
    except psycopg.errors.UndefinedFunction:
        raise InputError(
            f'The column "{column.name}" is of type {column.type}, which cannot be a key or an '
            "item. Cast it to text in source.query."
        ) from None
