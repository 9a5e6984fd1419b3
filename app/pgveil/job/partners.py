"""The [release] and [[partners]] tables of a job file: who may see what."""

from typing import Annotated

from pydantic import Field, PlainValidator

from pgveil.job.source import Names, Section
from pgveil.job.values import Item, Many, ViewName, Where, parse_where


class Release(Section):
    grant: Names = ()
    columns: Names = ()
    may_read: Names = ()


class Partner(Release):
    name: ViewName
    where: Annotated[Where, PlainValidator(parse_where)] = {}  # noqa: RUF012 - pydantic copies it
    holding: Many[Item] = Field(default=(), min_length=1, repr=False)
