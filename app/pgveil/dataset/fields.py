"""What the fields in sql/ stand for: a job's tables, and the columns of its source."""

from collections.abc import Callable, Mapping

from psycopg.sql import SQL, Composable, Identifier, Literal

from pgveil.database.statements import listed, trailing
from pgveil.shape import Column, Shape

TABLES = (
    *("items", "transactions", "transaction_items", "lines", "pending", "waiting"),
    *("sensitive_transactions", "pattern_transactions", "item_transactions"),
    *("files", "file_lines"),
    *("victims", "restrictive", "itemsets", "recounts"),
    *("ledger", "departed", "release", "changes", "edits", "nights", "marker"),
)
SCRATCH_TABLES = (
    *("fetched", "colocated", "read", "recent", "spellings", "seen", "changed", "new_items"),
    *("baskets", "supports", "rewritten", "kept", "leaving", "erased", "chosen", "working"),
    *("joining", "sample", "victims", "known", "candidates", "found", "counted"),
    *("touched", "staged", "recounted", "divided", "differing", "sliced"),
)
INDEXES = ("lines_by_row", "release_by_row", "release_by_item")
_SPELLING = """(item::text COLLATE "C" || '')"""  # as in fragment.as_text

COLUMNS: dict[str, Callable[[Shape], Composable]] = {
    "key": lambda shape: listed(map(Identifier, shape.stored_key)),
    "key_columns": lambda shape: listed(c + SQL(" NOT NULL") for c in _declared(shape.stored_keys)),
    "key_descending": lambda s: listed(Identifier(name) + SQL(" DESC") for name in s.stored_key),
    "key_list": lambda shape: Literal(", ".join(shape.stored_key)),
    "key_texts": lambda shape: listed(_key_text(*pair) for pair in shape.stored_keys),
    "item_type": lambda shape: SQL(shape.item.type),
    "item_declaration": lambda shape: shape.item.declaration,
    "item_as_compared": lambda s: Column("", s.item.base_type, s.item_collation).declaration,
    "item_as_spelt": lambda s: SQL(_SPELLING if s.has_equal_spellings else "item"),
    "and_values": lambda shape: trailing(column.stored_as for column in shape.columns),
    "and_lists": lambda shape: trailing(c.stored_as + SQL(" text[]") for c in shape.columns),
    "and_unnested": lambda shape: trailing(
        SQL('unnest({0}) COLLATE "C" AS {0}').format(column.stored_as) for column in shape.columns
    ),
    "and_nulls": lambda shape: trailing(SQL("NULL") for _ in shape.columns),
    "has_values": lambda shape: Literal(bool(shape.columns)),
    "and_texts": lambda shape: trailing(c.stored_as + SQL("::text") for c in shape.columns),
    "and_value_columns": lambda shape: trailing(_declared(shape.stored_values)),
    "line_text": lambda s: SQL("ROW(item{})::text" if s.columns else "item::text").format(
        COLUMNS["and_values"](s)
    ),
}


def key_field(name: str, shape: Shape, operators: Mapping[str, str]) -> Composable | None:
    """A field that names the key of one alias or of two."""
    key = list(zip(shape.stored_key, shape.key, strict=True))
    match name.replace(" ", ".").split("."):
        case [alias, "key"]:
            return listed(Identifier(alias, stored) for stored, _ in key)
        case [one, "key", "=", other, "key"]:
            return SQL(" AND ").join(
                SQL(" ").join([Identifier(one, c), equals(column, operators), Identifier(other, c)])
                for c, column in key
            )
        case [one, "key", "or", other, "key"]:
            either = SQL("coalesce({}, {}) AS {}").format
            return listed(
                either(Identifier(one, c), Identifier(other, c), Identifier(c)) for c, _ in key
            )
    return None


def equals(column: Column, operators: Mapping[str, str]) -> Composable:
    return SQL(operators.get(column.base_type, "="))


def _declared(columns: list[tuple[Identifier, Column]]) -> list[Composable]:
    return [SQL("{} {}").format(name, column.declaration) for name, column in columns]


def _key_text(name: Identifier, column: Column) -> Composable:
    """The same for 7 and 7.0. Digests of this text are stored, so it must not change."""
    if column.base_type == "numeric":
        return SQL("trim_scale({})::text").format(name)
    return SQL("{}::text").format(name)
