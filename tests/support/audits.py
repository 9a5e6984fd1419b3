"""Audits of plain lists of baskets."""

from pgveil.auditing.metrics import assess
from pgveil.policy import Count
from support.brute_force import as_arrays
from support.planner_inputs import make_policy


def audit_of(source, release, patterns, targets=None, min_support=None, **options):
    """Targets are those of `make_policy`; by default no transaction may hold a pattern."""
    before, after, _, names = as_arrays(source, release, patterns)
    policy = make_policy(patterns, targets or [1] * len(patterns))
    threshold = Count(min_support) if isinstance(min_support, int) else min_support
    return assess(before, after, names, policy, threshold, **options)
