"""Each restrictive pattern, recounted in the source and in the release."""

from collections.abc import Iterator, Sequence

from pgveil.auditing.exposure import ExposureCheck
from pgveil.auditing.findings import PatternAudit
from pgveil.auditing.searches import Searches
from pgveil.auditing.targets import Supports, describe, itemsets_to_count
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import count_supports
from pgveil.mining.itemsets import Itemsets
from pgveil.policy import Chance, Itemset, Policy


def numbered(itemsets: Sequence[Itemset], policy: Policy, names: Sequence[str]) -> Itemsets:
    """Itemsets of the policy, by their items' numbers in the baskets."""
    restrictive = set(policy.items)
    numbers = {name: number for number, name in enumerate(names) if name in restrictive}
    return Itemsets.uncounted(
        [[numbers[name] for name in policy.names(items)] for items in itemsets]
    )


def audit_patterns(
    source: Baskets,
    release: Baskets,
    names: Sequence[str],
    policy: Policy,
    check: ExposureCheck,
    searches: Searches,
) -> Iterator[PatternAudit]:
    wanted = list(set().union(*map(itemsets_to_count, policy.patterns)))
    itemsets = numbered(wanted, policy, names)
    before, after = (_supports(wanted, itemsets, side) for side in (source, release))
    in_baskets = list(numbered([pattern.items for pattern in policy.patterns], policy, names))
    for number, pattern in enumerate(policy.patterns):
        items = pattern.items
        ceilings = {target: after.ceiling(items, target) for target in pattern.targets}
        ceiling = min(ceilings.values())
        met = after.of[items] < ceiling
        ceilings.pop(Chance(), None)  # a support just under chance does not stand out
        threshold = min(ceilings.values(), default=None)
        exposure = check.exposure(
            number, len(items), before.of[items], after.of[items], threshold, met
        )
        found = searches.search(
            in_baskets[number], is_chance=threshold is None, is_ranked=exposure.hole is not None
        )
        yield PatternAudit(
            label=pattern.label,
            items=tuple(policy.names(items)),
            targets=tuple(describe(target, policy) for target in pattern.targets),
            support_before=before.of[items],
            support_after=after.of[items],
            ceiling=ceiling,
            met=met,
            lift_before=before.lift(items),
            lift=after.lift(items),
            hole_rank=exposure.hole.rank if exposure.hole else None,
            expected=exposure.hole.expected if exposure.hole else None,
            examined=exposure.examined,
            conspicuous=exposure.conspicuous,
            just_under=exposure.just_under,
            exposure=" ".join([exposure.sentence, *(sign.sentence for sign in found.signs)]),
            signs=exposure.signs + found.signs,
            cuts=found.cuts,
            companion_rank=found.companion_rank,
        )


def _supports(keys: list[Itemset], itemsets: Itemsets, baskets: Baskets) -> Supports:
    supports = count_supports(itemsets, baskets).tolist()
    return Supports({(): baskets.transactions, **dict(zip(keys, supports, strict=True))})
