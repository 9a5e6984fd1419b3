"""The policy of a job's last release, which the recount and the next run go by."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sqlalchemy as sa
from psycopg.sql import Identifier

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.schema import members, pattern_items, patterns, sensitivities, targets
from pgveil.patterns.change import ResolvedPolicy
from pgveil.policy import Chance, Confidence, Count, Pattern, Policy, Share, Target, target_rows


def save(job: StoredJob, resolved: ResolvedPolicy) -> None:
    policy = resolved.policy
    costs = (Decimal(cost.numerator) / cost.denominator for cost in policy.sensitivities)
    numbered = list(enumerate(policy.patterns))
    tables: dict[sa.Table, Iterable[tuple[object, ...]]] = {
        sensitivities: zip(
            range(len(policy.items)), policy.items, costs, resolved.definitions, strict=True
        ),
        members: ((name, item) for item, names in enumerate(resolved.members) for name in names),
        patterns: ((number, pattern.label) for number, pattern in numbered),
        pattern_items: ((number, item) for number, pattern in numbered for item in pattern.items),
        targets: target_rows(policy),
    }
    job.delete(patterns)
    job.delete(sensitivities)
    for table, rows in tables.items():
        name = Identifier("pgveil", table.name)
        job.session.copy_rows("policy.copy", ((job.id, *row) for row in rows), table=name)


def load(job: StoredJob) -> ResolvedPolicy:

    def rows(table: sa.Table) -> list[sa.Row[Any]]:
        return list(job.session.core(job.select(table).order_by(*table.primary_key)))

    items = rows(sensitivities)
    itemsets, goals, names = defaultdict(list), defaultdict(list), defaultdict(list)
    for row in rows(members):
        names[row.item].append(row.name)
    for row in rows(pattern_items):
        itemsets[row.pattern].append(row.item)
    for row in rows(targets):
        goals[row.pattern].append(_target(row))
    policy = Policy(
        tuple(row.name for row in items),
        tuple(Fraction(row.sensitivity) for row in items),
        tuple(
            Pattern(tuple(itemsets[row.pattern]), tuple(goals[row.pattern]), row.label)
            for row in rows(patterns)
        ),
    )
    return ResolvedPolicy(
        policy, [names[row.item] for row in items], [row.definition for row in items]
    )


def _target(row: sa.Row[Any]) -> Target:
    value = Fraction(row.numerator) / Fraction(row.denominator)
    if row.kind == "confidence":
        return Confidence(value, tuple(row.antecedent))
    if row.kind == "chance":
        return Chance()
    return Count(int(value)) if row.kind == "count" else Share(value)
