"""The product list, and the products that match a group. No database."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from pgveil.job.values import Where
from pgveil.suggest import fold


@dataclass(frozen=True)
class ProductList:
    """Its distinct rows, with only the columns that are needed. A blank cell is empty.

    Values are compared as `fold` does, or one "Beer " among the "beer" would go out unnoticed.
    """

    items: Sequence[str]
    columns: Mapping[str, Sequence[str]]

    @cached_property
    def digest(self) -> str | None:
        if not self.columns:
            return None
        rows = sorted(zip(self.items, *self.columns.values(), strict=True))
        return hashlib.sha256(json.dumps([list(self.columns), rows]).encode()).hexdigest()[:32]

    @cached_property
    def rows_by_value(self) -> dict[str, dict[str, set[int]]]:
        """For each column and each folded value, the rows that have it."""
        found: dict[str, dict[str, set[int]]] = {}
        folded = cache(fold)
        for column, values in self.columns.items():
            rows = found[column] = {}
            for row, value in enumerate(values):
                rows.setdefault(folded(value), set()).add(row)
        return found

    def matching(self, where: Where, *, or_blank: bool = False) -> set[str]:
        """The items that have a row which matches."""
        matches = []
        for column, values in where.items():
            rows = self.rows_by_value[column]
            wanted = [*map(fold, values), *[""] * or_blank]
            matches.append(set[int]().union(*(rows.get(value, ()) for value in wanted)))
        return {self.items[row] for row in set.intersection(*matches)}

    def values_of(self, column: str) -> dict[str, set[str]]:
        """Each item's values, in one spelling of each: the one that most rows have."""
        found, cells = defaultdict(set), self.columns[column]
        for rows in (rows for value, rows in self.rows_by_value[column].items() if value):
            spellings = [cells[row] for row in rows]
            usual = max(sorted(set(spellings)), key=spellings.count)
            for row in rows:
                found[self.items[row]].add(usual)
        return dict(found)


NO_PRODUCTS = ProductList((), {})
