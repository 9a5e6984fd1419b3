"""What `run` and `plan` report. Item names are the secret, so `repr` leaves them out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol

from pgveil.errors import Hold
from pgveil.suggest import counted


@dataclass(frozen=True)
class PatternEffect:
    label: str
    items: list[str] = field(repr=False)
    targets: list[str]
    support_before: int
    support_after: int
    already_out: int  # published occurrences that this run takes back
    left_alone: bool  # it meets its targets as it stands in the source


@dataclass(frozen=True)
class ItemEffect:
    label: str
    item: str = field(repr=False)
    deletions: int
    lines: int
    sums: dict[str, str] = field(repr=False)  # exact decimals, for each quantity that is released


@dataclass(frozen=True)
class GroupEffect:
    label: str
    group: str = field(repr=False)
    items: int  # its members that are on sale
    rows: int  # theirs, in the source
    deletions: int


@dataclass(frozen=True)
class PartnerEffect:
    partner: str
    view: str
    rows: int | None  # that the view would have; only a plan counts them
    inserted: int = 0
    removed: int = 0


@dataclass(frozen=True)
class LostItemset:
    items: list[str] = field(repr=False)
    support: int


@dataclass(frozen=True)
class Trial:
    """One strategy's line in `plan --compare`."""

    strategy: str
    deletions: int
    lost_itemsets: int | None
    seconds: float


@dataclass
class Summary:
    job: str
    database: str
    view: str
    strategy: str
    transactions: int
    items: int
    rows: int
    skipped_rows: int
    outcome: Literal["published", "unchanged", "planned"] = "planned"
    run: int | None = None  # its number in the history
    deletions: int = 0  # rows of the source that the release lacks, earlier victims included
    new_deletions: int = 0
    already_out: int = 0  # those of the new victims that had been published
    protected_deletions: int = 0  # deletions of items that have sensitivity 0
    waiting_rows: int = 0  # withheld until the product list has their items
    waiting: dict[str, int] = field(default_factory=dict, repr=False)  # those rows by item
    inserted: int = 0  # rows added to the views
    removed: int = 0
    sanitization_rate: float = 0.0
    dissimilarity: float = 0.0
    lower_bound: float | None = None
    proven: bool | None = None
    patterns: list[PatternEffect] = field(default_factory=list)
    victims: list[ItemEffect] = field(default_factory=list)
    groups: list[GroupEffect] = field(default_factory=list)
    partners: list[PartnerEffect] = field(default_factory=list)
    lost_itemsets: int | None = None
    lost: list[LostItemset] = field(default_factory=list)
    comparison: list[Trial] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    holds: list[Hold] = field(default_factory=list)  # of a run: those that were approved
    approval: str | None = None
    seconds: float = 0.0
    phases: dict[str, float] = field(default_factory=dict)

    def wait_for(self, rows: dict[str, int]) -> None:
        self.waiting, self.waiting_rows = rows, sum(rows.values())
        if rows:
            self.warnings.append(
                f"The product list lacks {counted(len(rows), 'item')}, or has a blank where a "
                "group needs a value. Waiting until they are listed: "
                f"{counted(self.waiting_rows, 'row')}. `pgveil plan` names the items."
            )

    def counts(self) -> dict[str, int]:
        """What the run history keeps."""
        names = "transactions items rows deletions new_deletions already_out inserted removed"
        return {name: getattr(self, name) for name in (*names.split(), "waiting_rows")}

    def as_json(self, names: bool) -> dict[str, Any]:
        whole = asdict(self) | {"holds": [hold.as_json(names) for hold in self.holds]}
        if not names:
            del whole["waiting"]
            for entry in whole["groups"]:
                del entry["group"]
            for entry in whole["patterns"] + whole["lost"]:
                del entry["items"]
            for entry in whole["victims"]:
                del entry["item"], entry["sums"]  # a sum over a count is a price, which is a name
        return whole


class _Recounted(Protocol):
    @property
    def support_before(self) -> int: ...
    @property
    def support_after(self) -> int: ...


def sanitization_rate(useful_deletions: int, patterns: Sequence[_Recounted]) -> float:
    """Deletions for each occurrence in the source.

    The ledger also holds the victims of patterns that have been removed. So only deletions that lie
    in an occurrence count, and no more of them than there are broken occurrences.
    """
    occurrences = sum(pattern.support_before for pattern in patterns)
    broken = sum(max(pattern.support_before - pattern.support_after, 0) for pattern in patterns)
    return min(useful_deletions, broken) / occurrences if occurrences else 0.0
