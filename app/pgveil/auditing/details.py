"""What a release shows of its transactions besides their items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pgveil.mining.arrays import Numbers
from pgveil.mining.baskets import Baskets


@dataclass(frozen=True)
class Details:
    """Each array has an entry for every basket. Baskets are in the order of their keys."""

    columns: Mapping[str, Sequence[str | None]] = field(default_factory=dict)  # one value each
    nights: Numbers | None = None  # when it was first published: a later night is a higher number
    returns: Baskets | None = None  # the rows that have only negative quantities
    # The columns that show where a line is missing, and how.
    revealing: Mapping[str, str] = field(default_factory=dict)
