"""The job's policy in the database."""

import hmac
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from psycopg.sql import Identifier

from pgveil.job.model import Job
from pgveil.job.patterns import Brief
from pgveil.job.spellings import check_names, match_spellings, synonyms
from pgveil.policy import Chance, Confidence, Count, Pattern, Policy, Share, Target
from pgveil.release.policy_change import PolicyChange, compare
from pgveil.store import records
from pgveil.store.workspace import Workspace


class Spelling(NamedTuple):
    """An item of the loaded source that is a restrictive item."""

    item_id: int
    item: int
    name: str
    support: int


@dataclass(frozen=True)
class Installed:
    policy: Policy
    spellings: list[Spelling]


def policy_hash(workspace: Workspace, job: Job, brief: Brief) -> str:
    """Salted, since a list of products is short enough to guess from."""
    hide, policy = brief.hide, brief.policy
    patterns = [(pattern.label, pattern.items) for pattern in policy.patterns]
    names = (brief.places, hide.variants, hide.same, hide.absent)
    settings = (hide.strategy, job.sensitivity, job.mining.min_support)
    text = json.dumps([patterns, list(_targets(policy)), names, settings], default=str)
    return hmac.new(workspace.secret, text.encode(), "sha256").hexdigest()[:32]


def with_equal_spellings(workspace: Workspace, brief: Brief) -> Brief:
    """What the reader's SQL calls equal is one item."""
    if not workspace.shape.has_equal_spellings:
        return brief
    wanted = {"names": brief.names(), "type": workspace.shape.item.base_type}
    return brief.given_equal(
        [names for (names,) in workspace.execute("policy.equal_names", wanted)]
    )


def policy_change(
    workspace: Workspace, brief: Brief, supports: Mapping[str, int], transactions: int
) -> PolicyChange:
    """How the job's patterns differ from those of the last release."""
    old = _stored_policy(workspace)
    names = dict.fromkeys([*old[1], *brief.policy.items, *supports], 0)
    return compare(old, (brief.policy, match_spellings(brief, names)), supports, transactions)


def _stored_policy(workspace: Workspace) -> tuple[Policy, dict[str, int]]:
    """The policy of the last release, and the number of each name that counted as its item."""
    items = workspace.execute("policy.stored_items").fetchall()
    numbers = {one: n for n, (name, spellings) in enumerate(items) for one in (name, *spellings)}
    members = dict(workspace.execute("policy.stored_pattern_items").fetchall())
    targets = defaultdict(list)
    for pattern, *target in workspace.execute("policy.stored_targets"):
        targets[pattern].append(_target(*target))
    patterns = tuple(
        Pattern(tuple(members[number]), tuple(targets[number]), label)
        for number, label in workspace.execute("policy.stored_patterns")
    )
    return Policy(tuple(name for name, _ in items), (), patterns), numbers


def checked_supports(workspace: Workspace, brief: Brief) -> dict[str, int]:
    """The support of every item that has been loaded, once the job's names are found among them.

    An item that has left vouches for a name only if a release came from the same item column.
    """
    supports: dict[str, int] = dict(workspace.execute("policy.supports"))
    standing = records.published(workspace)
    remembered = standing and standing.shape.item.name.lower() == workspace.shape.item.name.lower()
    check_names(brief, supports, remembered=bool(remembered))
    return supports


def install(workspace: Workspace, brief: Brief, supports: Mapping[str, int]) -> Installed:
    """Put the policy where statements can join it."""
    policy = brief.policy
    spellings = match_spellings(brief, supports)
    costs = (Decimal(cost.numerator) / cost.denominator for cost in policy.sensitivities)
    patterns = list(enumerate(policy.patterns))
    tables: dict[str, Iterable[tuple[object, ...]]] = {
        "sensitivities": zip(range(len(policy.items)), policy.items, costs, strict=True),
        "spellings": spellings.items(),
        "patterns": ((number, pattern.label) for number, pattern in patterns),
        "pattern_items": ((number, item) for number, pattern in patterns for item in pattern.items),
        "targets": _targets(policy),
    }
    workspace.execute("policy.clear")
    for name, rows in tables.items():
        statement = workspace.compose("policy.copy", table=Identifier("pgveil", name))
        with workspace.connection.cursor().copy(statement) as copying:
            for row in rows:
                copying.write_row((workspace.id, *row))
    pairs = synonyms(brief, supports)
    names = {"ones": [one for one, _ in pairs], "others": [other for _, other in pairs]}
    workspace.execute("policy.list_synonyms", names)
    found = [Spelling(*row) for row in workspace.execute("policy.prepare")]
    return Installed(policy, found)


def _targets(policy: Policy) -> Iterator[tuple[object, ...]]:
    for number, pattern in enumerate(policy.patterns):
        for place, target in enumerate(pattern.targets):
            kind = {Count: "count", Share: "share", Chance: "chance", Confidence: "confidence"}
            value = Fraction(1 if isinstance(target, Chance) else target.value)
            antecedent = list(target.antecedent) if isinstance(target, Confidence) else None
            yield number, place, kind[type(target)], value.numerator, value.denominator, antecedent


def _target(kind: str, numerator: Decimal, denominator: Decimal, antecedent: list[int]) -> Target:
    value = Fraction(numerator) / Fraction(denominator)
    if kind == "confidence":
        return Confidence(value, tuple(antecedent))
    return {"count": Count(int(value)), "share": Share(value), "chance": Chance()}[kind]  # type: ignore[return-value]
