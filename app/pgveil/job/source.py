"""The [source] table of a job file."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class Section(BaseModel):
    """A table of the job file. A key that it does not know is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Source(Section):
    file: Path | None = None
    table: str | None = None
    query: str | None = None
    transaction: Names = ()
    item: str | None = None
    layout: Literal["baskets", "lines", "onehot"] | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    ignore: Names = ()
