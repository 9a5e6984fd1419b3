"""The [products] and [groups] tables of a job file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import model_validator

from pgveil.job.source import Section, check_one_origin
from pgveil.job.values import Where, parse_item, parse_where


class Products(Section):
    file: Path | None = None
    table: str | None = None
    query: str | None = None
    item: str | None = None
    encoding: str | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        check_one_origin(self.file, self.table, self.query)
        if self.encoding and not self.file:
            raise ValueError("encoding applies only to a file. Remove it.")
        return self


@dataclass(frozen=True)
class Group:
    """Either the listed items, or the products that match."""

    items: tuple[str, ...] = ()
    where: Where = field(default_factory=dict)

    @property
    def definition(self) -> str:
        """The same, however the job orders it. It is stored."""
        return json.dumps(self.where or sorted(self.items), sort_keys=True, ensure_ascii=False)


def parse_group(value: object) -> Group:
    if isinstance(value, dict):
        return Group(where=parse_where(value))
    if not isinstance(value, list):
        raise ValueError('must be a list of items, or columns and values: { category = "beer" }')
    if not value:
        raise ValueError("is empty. List its items, or remove it")
    try:
        return Group(tuple(dict.fromkeys(map(parse_item, value))))
    except ValueError as error:
        raise ValueError(f"has an item that {error}") from None
