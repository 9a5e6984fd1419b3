"""The policy of a job's last release, which the recount and the next run go by."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sqlalchemy as sa
from psycopg.sql import Identifier

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.schema import pattern_items, patterns, sensitivities, spellings, targets
from pgveil.policy import Chance, Confidence, Count, Pattern, Policy, Share, Target, target_rows


def save(job: StoredJob, policy: Policy, numbers: Mapping[str, int]) -> None:
    """`numbers` has each name in the source that counts as one of the policy's items."""
    costs = (Decimal(cost.numerator) / cost.denominator for cost in policy.sensitivities)
    numbered = list(enumerate(policy.patterns))
    tables: dict[sa.Table, Iterable[tuple[object, ...]]] = {
        sensitivities: zip(range(len(policy.items)), policy.items, costs, strict=True),
        spellings: numbers.items(),
        patterns: ((number, pattern.label) for number, pattern in numbered),
        pattern_items: ((number, item) for number, pattern in numbered for item in pattern.items),
        targets: target_rows(policy),
    }
    job.delete(patterns)
    job.delete(sensitivities)
    for table, rows in tables.items():
        name = Identifier("pgveil", table.name)
        job.session.copy_rows("policy.copy", ((job.id, *row) for row in rows), table=name)


def load(job: StoredJob) -> tuple[Policy, dict[str, int]]:
    """The policy, and the number of each name that counted as one of its items."""

    def rows(table: sa.Table) -> list[sa.Row[Any]]:
        return list(job.session.core(job.select(table).order_by(*table.primary_key)))

    items = rows(sensitivities)
    members, goals = defaultdict(list), defaultdict(list)
    for row in rows(pattern_items):
        members[row.pattern].append(row.item)
    for row in rows(targets):
        goals[row.pattern].append(_target(row))
    policy = Policy(
        tuple(row.name for row in items),
        tuple(Fraction(row.sensitivity) for row in items),
        tuple(
            Pattern(tuple(members[row.pattern]), tuple(goals[row.pattern]), row.label)
            for row in rows(patterns)
        ),
    )
    return policy, {row.name: row.item for row in items + rows(spellings)}


def _target(row: sa.Row[Any]) -> Target:
    value = Fraction(row.numerator) / Fraction(row.denominator)
    if row.kind == "confidence":
        return Confidence(value, tuple(row.antecedent))
    if row.kind == "chance":
        return Chance()
    return Count(int(value)) if row.kind == "count" else Share(value)
