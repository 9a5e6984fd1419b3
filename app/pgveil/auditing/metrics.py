"""The audit: the paper's metrics, computed from a release as it stands."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from pgveil.auditing.changes import Changes
from pgveil.auditing.details import Details
from pgveil.auditing.exposure import ExposureCheck
from pgveil.auditing.findings import (
    LISTED_ITEMSETS,
    LISTED_RULES,
    Audit,
    ItemAudit,
    ItemsetChange,
    PatternAudit,
    RuleChange,
    Verdict,
)
from pgveil.auditing.holes import scan_holes
from pgveil.auditing.losses import Losses, frequent_on_either_side
from pgveil.auditing.members import MemberSearch
from pgveil.auditing.patterns import audit_patterns, numbered
from pgveil.auditing.searches import Searches
from pgveil.mining.arrays import Integers, Mask
from pgveil.mining.baskets import Baskets
from pgveil.mining.naming import top_itemsets, top_rules
from pgveil.mining.roll_up import RollUp
from pgveil.mining.rules import Rules, TooManyRulesError
from pgveil.policy import Policy, Threshold
from pgveil.summary import sanitization_rate


def assess(
    source: Baskets,
    release: Baskets,
    names: Sequence[str],
    policy: Policy,
    min_support: Threshold | None,
    min_confidence: Fraction | None = Fraction(1, 2),
    details: Details | None = None,
    roll_up: RollUp | None = None,
    met_in_whole: Sequence[bool] | None = None,
) -> Audit:
    """Source and release share item numbers, which index `names`, and basket numbers.

    Costs are counted in items, and patterns in rolled-up baskets. For a partner's slice,
    `met_in_whole` says of each pattern whether the whole release meets its targets. Without
    `min_confidence`, no losses are counted.
    """
    changes, roll_up = Changes.between(source, release), roll_up or RollUp(names)
    details = details or Details()
    before, after, rolled = roll_up(source), roll_up(release), changes.rolled_up(roll_up)
    patterns = numbered([pattern.items for pattern in policy.patterns], policy, roll_up.names)
    threshold = min_support.among(source.transactions) if min_support else None
    scan = scan_holes(after, roll_up.names, patterns, threshold)
    check = ExposureCheck(scan)
    searches = Searches(
        after,
        roll_up.names,
        details if details.returns is None else replace(details, returns=roll_up(details.returns)),
        items=np.unique(patterns.items),
        patterns=len(patterns),
        intact=np.bincount(rolled.deleted, minlength=len(roll_up.names)) == 0,
        members=MemberSearch(release.visible(), names, roll_up.groups) if roll_up.groups else None,
    )
    found = tuple(
        audit_patterns(before, after, roll_up.names, policy, check, searches, met_in_whole)
    )
    audit = replace(
        _without_mining(source, release, names, changes, found, rolled.deletions_within(patterns)),
        hole_support=scan.min_support,
        hole_candidates=scan.candidates,
        hole_ranks=tuple(check.ranks),
        companion_pairs=searches.companions.pairs,
        verdict=_verdict(found),
    )
    del searches, before, after  # mining needs the memory
    if threshold is None or min_confidence is None:
        return audit
    itemsets = frequent_on_either_side(source, release, changes, threshold)
    groups = roll_up.members(roll_up.numbers(policy.items))
    losses = Losses.of(itemsets, changes, groups, [p.items for p in policy.patterns], threshold)
    return _with_rules(_with_itemsets(audit, losses, names), losses, names, min_confidence)


def with_signs_of(whole: Audit, part: Audit, view: str) -> Audit:
    """Add what a partner would find in its own view, by a search that the whole does not fail."""

    def joined(ours: PatternAudit, theirs: PatternAudit) -> PatternAudit:
        known = {sign.search for sign in ours.signs}
        new = (sign for sign in theirs.signs if sign.search not in known)
        signs = tuple(replace(sign, sentence=f"In {view}: {sign.sentence}") for sign in new)
        exposure = " ".join([ours.exposure, *(sign.sentence for sign in signs)])
        return replace(ours, signs=ours.signs + signs, exposure=exposure)

    patterns = tuple(map(joined, whole.patterns, part.patterns, strict=True))
    return replace(whole, patterns=patterns, verdict=_verdict(patterns))


def _verdict(patterns: tuple[PatternAudit, ...]) -> Verdict:
    if not all(pattern.met for pattern in patterns):
        return "failed"
    return "exposed" if any(pattern.signs for pattern in patterns) else "hidden"


def _without_mining(
    source: Baskets,
    release: Baskets,
    names: Sequence[str],
    changes: Changes,
    patterns: tuple[PatternAudit, ...],
    useful_deletions: int,
) -> Audit:
    """The figures that need no mining."""
    supports = source.item_supports()
    missed = sum(not pattern.met for pattern in patterns)
    # Absolute, so that rows added to one item cannot cancel rows deleted from another.
    difference = int(np.abs(supports - release.item_supports()).sum())
    return Audit(
        passed=not missed,
        hiding_failure=_share(missed, len(patterns)),
        sanitization_rate=sanitization_rate(useful_deletions, patterns),
        dissimilarity=_share(difference, source.rows),
        transactions=source.transactions,
        released_transactions=release.transactions,
        changed_transactions=len(changes.before),
        rows=source.rows,
        deletions=len(changes.deleted),
        invented_rows=len(changes.invented),
        highest_support=max((pattern.support_after for pattern in patterns), default=0),
        highest_lift=round(max((pattern.lift for pattern in patterns), default=0.0), 6),
        patterns=patterns,
        items=_items(changes.deleted, supports, names),
    )


def _items(deleted: Integers, supports: Integers, names: Sequence[str]) -> tuple[ItemAudit, ...]:
    items, counts = np.unique(deleted, return_counts=True)
    rows = zip(items.tolist(), supports[items].tolist(), counts.tolist(), strict=True)
    found = (ItemAudit(names[item], held, gone, gone / held) for item, held, gone in rows)
    return tuple(sorted(found, key=lambda audit: (-audit.deletions, audit.item)))


def _with_itemsets(audit: Audit, losses: Losses, names: Sequence[str]) -> Audit:
    itemsets = losses.lattice.itemsets

    def listed(which: Mask) -> tuple[ItemsetChange, ...]:
        numbers, named = top_itemsets(itemsets, np.flatnonzero(which), names, LISTED_ITEMSETS)
        supports = itemsets.supports[numbers].tolist(), losses.after[numbers].tolist()
        return tuple(map(ItemsetChange, named, *supports, strict=True))

    return replace(
        audit,
        min_support=losses.min_support,
        misses_cost=_share(_count(losses.lost), _count(losses.keepable)),
        artifactual_patterns=_share(_count(losses.artifactual), _count(losses.is_frequent)),
        keepable_itemsets=_count(losses.keepable),
        lost_itemsets=_count(losses.lost),
        hidden_itemsets=_count(losses.hidden),
        artifactual_itemsets=_count(losses.artifactual),
        lost=listed(losses.lost),
        hidden=listed(losses.hidden),
        artifactual=listed(losses.artifactual),
    )


def _with_rules(audit: Audit, losses: Losses, names: Sequence[str], confidence: Fraction) -> Audit:
    itemsets = losses.lattice.itemsets
    sides = itemsets.supports, losses.after

    def listed(rules: Rules, order: Integers) -> tuple[RuleChange, ...]:
        rules, antecedents, consequents = top_rules(itemsets, rules, order, names, LISTED_RULES)
        supports = (side[rules.unions].tolist() for side in sides)
        confidences = (rules.confidences(side).tolist() for side in sides)
        return tuple(
            map(RuleChange, antecedents, consequents, *supports, *confidences, strict=True)
        )

    audit = replace(audit, min_confidence=float(confidence))
    try:
        old, gone, new = losses.rules(confidence)
    except TooManyRulesError:
        return audit  # the verdict does not depend on rules
    lost = gone.select(~losses.has_pattern[gone.unions])
    return replace(
        audit,
        keepable_rules=_count(~losses.has_pattern[old.unions]),
        lost_rules=len(lost),
        hidden_rules=len(gone) - len(lost),
        new_rules=len(new),
        rules_lost=listed(lost, itemsets.supports),
        rules_new=listed(new, losses.after),
    )


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
