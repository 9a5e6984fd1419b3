"""The shared catalogue as it should be. A test holds the migrations to it."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Numeric,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB

from pgveil.shape import Shape
from pgveil.slice import Slice

metadata = MetaData(schema="pgveil")


class _Stored(TypeDecorator[Any]):
    impl = JSONB(none_as_null=True)
    cache_ok = True

    def __init__(self, kind: type[Shape | Slice]) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Shape | Slice | None, dialect: Any) -> Any:
        return value and value.as_json()

    def process_result_value(self, value: Any, dialect: Any) -> Shape | Slice | None:
        return value and self.kind.from_json(value)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _job(primary_key: bool = True) -> Column[int]:
    job = ForeignKey("pgveil.jobs.id", ondelete="CASCADE")
    return Column("job_id", Integer, job, primary_key=primary_key, nullable=False)


def _within_job(column: str, table: str) -> ForeignKeyConstraint:
    parent = [f"pgveil.{table}.job_id", f"pgveil.{table}.{column}"]
    return ForeignKeyConstraint(["job_id", column], parent, ondelete="CASCADE")


jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, Identity(always=True), primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    _required("secret", LargeBinary),
    Column("layout", SmallInteger, nullable=False, server_default="1"),
    CheckConstraint("length(secret) = 32", name="secret_is_32_bytes"),
)
runs = Table(
    "runs",
    metadata,
    Column("id", BigInteger, Identity(always=True), primary_key=True),
    _job(primary_key=False),
    _required("started_at", DateTime(timezone=True)),
    Column("finished_at", DateTime(timezone=True)),
    _required("outcome", Text),
    _required("policy_hash", Text),
    Column("counts", JSONB),
    Column("phases", JSON),
    Column("error", Text),
    Column("warnings", ARRAY(Text), nullable=False, server_default="{}"),
    Column("holds", JSONB, nullable=False, server_default="[]"),
    Column("approval", Text),
    Column("approved_by", Text),
    Column("approved_at", DateTime(timezone=True)),
    UniqueConstraint("job_id", "id"),
    CheckConstraint(
        "outcome IN ('running', 'published', 'unchanged', 'held', 'purged', 'failed', "
        "'interrupted')",
        name="outcome_is_known",
    ),
)
sources = Table(
    "sources",
    metadata,
    _job(),
    _required("shape", _Stored(Shape)),
    Column("fingerprint", Text),
    _required("digest", Numeric),
    _required("transactions", BigInteger),
    _required("items", Integer),
    _required("rows", BigInteger),
    _required("skipped", BigInteger),
    Column("unfinished_digest", BigInteger),
    Column("compared_at", DateTime(timezone=True)),
    Column("mark", JSONB(none_as_null=True)),
    CheckConstraint("transactions > 0 AND rows >= transactions", name="source_is_not_empty"),
)
readings = Table(
    "readings",
    metadata,
    _job(),
    _required("given", JSONB),
    _required("settled", JSONB),
    _required("inherited", Boolean),
)
releases = Table(
    "releases",
    metadata,
    _job(),
    _required("run_id", BigInteger),
    _required("shape", _Stored(Shape)),
    _required("source_digest", Numeric),
    _required("source_transactions", BigInteger),
    _required("ledger_size", BigInteger),
    _required("stale", Boolean),
    _required("effect", JSONB),
    Column("unfinished_digest", BigInteger),
    Column("job_file", Text),
    Column("time_zone", Text),
    Column("products_digest", Text),
    Column("edited", Boolean, nullable=False, server_default="false"),
    Column("changes_since", JSONB, nullable=False, server_default="{}"),
    Column("recounted_at", DateTime(timezone=True)),
    ForeignKeyConstraint(["job_id", "run_id"], ["pgveil.runs.job_id", "pgveil.runs.id"]),
)
views = Table(
    "views",
    metadata,
    Column("name", Text, primary_key=True),
    _job(primary_key=False),
    _required("definition", Text),
    _required("readers", ARRAY(Text)),
    Column("slice", _Stored(Slice)),
)
origins = Table(
    "origins",
    metadata,
    _job(),
    Column("origin", Text, primary_key=True),
    _required("is_first", Boolean),
    Index("one_job_is_first", "origin", unique=True, postgresql_where=text("is_first")),
)
sensitivities = Table(
    "sensitivities",
    metadata,
    _job(),
    Column("item", Integer, primary_key=True),
    _required("name", Text),
    _required("sensitivity", Numeric),
    Column("definition", Text),
    CheckConstraint("sensitivity >= 0", name="sensitivity_is_not_negative"),
)
members = Table(
    "members",
    metadata,
    Column("job_id", Integer, primary_key=True),
    Column("name", Text(collation="C"), primary_key=True),
    Column("item", Integer, primary_key=True),
    UniqueConstraint("job_id", "item", "name"),
    _within_job("item", "sensitivities"),
)
patterns = Table(
    "patterns",
    metadata,
    _job(),
    Column("pattern", Integer, primary_key=True),
    _required("label", Text),
)
pattern_items = Table(
    "pattern_items",
    metadata,
    Column("job_id", Integer, primary_key=True),
    Column("pattern", Integer, primary_key=True),
    Column("item", Integer, primary_key=True),
    UniqueConstraint("job_id", "item", "pattern"),
    _within_job("pattern", "patterns"),
    _within_job("item", "sensitivities"),
)
targets = Table(
    "targets",
    metadata,
    Column("job_id", Integer, primary_key=True),
    Column("pattern", Integer, primary_key=True),
    Column("target", Integer, primary_key=True),
    _required("kind", Text),
    _required("numerator", Numeric),
    _required("denominator", Numeric),
    Column("antecedent", ARRAY(Integer)),
    _within_job("pattern", "patterns"),
    CheckConstraint("kind IN ('count', 'share', 'chance', 'confidence')", name="kind_is_known"),
    CheckConstraint("numerator > 0 AND denominator > 0", name="target_is_positive"),
    CheckConstraint("(kind = 'confidence') = (antecedent IS NOT NULL)", name="rule_has_sides"),
)
