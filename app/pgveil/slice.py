"""The part of a release that one partner gets."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pgveil.shape import Shape


@dataclass(frozen=True)
class Slice:
    partner: str
    shape: Shape  # with only the partner's columns
    where: Mapping[str, Sequence[str]]  # by the source's names for the columns
    holding: Mapping[str, str | None] = field(repr=False)  # with each group's definition
    members: Mapping[str, Sequence[str]] = field(repr=False)  # the items that count as each

    @property
    def table(self) -> str:
        """Its name among the job's tables. Other columns or types make it another table."""
        columns = [column.as_json() for _, column in self.shape.stored]
        digest = hashlib.sha256(json.dumps([self.partner, columns]).encode())
        return f"release_{digest.hexdigest()[:12]}"

    @property
    def items(self) -> set[str]:
        """With `holding`, a transaction needs one of these."""
        return {item for items in self.members.values() for item in items}

    def shows_more_rows_than(self, other: Slice) -> bool:
        """Whether it could, whatever the data."""
        values = ((self.where.get(column), allowed) for column, allowed in other.where.items())
        if any(ours is None or not set(ours) <= set(allowed) for ours, allowed in values):
            return True
        is_narrower = self.holding and self.holding.items() <= other.holding.items()
        return bool(other.holding) and not is_narrower

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Slice:
        parts = saved["where"], saved["holding"], saved["members"]
        return cls(saved["partner"], Shape.from_json(saved["shape"]), *parts)

    def as_json(self) -> dict[str, Any]:
        parts = {"where": self.where, "holding": self.holding, "members": self.members}
        return {"partner": self.partner, "shape": self.shape.as_json(), **parts}
