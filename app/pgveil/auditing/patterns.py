"""Each restrictive pattern, recounted in the source and in the release."""

from collections.abc import Iterator, Sequence

from pgveil.auditing import advice
from pgveil.auditing.exposure import ExposureCheck
from pgveil.auditing.findings import PatternAudit, Sign
from pgveil.auditing.searches import Searches
from pgveil.auditing.targets import Supports, describe, itemsets_to_count
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import count_supports
from pgveil.mining.itemsets import Itemsets
from pgveil.policy import Chance, Itemset, Policy

_OVER_IN_SLICE = Sign(
    "cut",
    "A partner mines its own slice. The whole release meets the target, but the slice does not.",
    advice.CHANGE_TARGET,
)


def meets_targets(release: Baskets, names: Sequence[str], policy: Policy) -> list[bool]:
    wanted = list(set().union(*map(itemsets_to_count, policy.patterns)))
    supports = _supports(wanted, numbered(wanted, policy, names), release)
    return [
        all(supports.of[one.items] < supports.ceiling(one.items, target) for target in one.targets)
        for one in policy.patterns
    ]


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
    met_in_whole: Sequence[bool] | None,
) -> Iterator[PatternAudit]:
    wanted = list(set().union(*map(itemsets_to_count, policy.patterns)))
    itemsets = numbered(wanted, policy, names)
    before, after = (_supports(wanted, itemsets, side) for side in (source, release))
    in_baskets = list(numbered([pattern.items for pattern in policy.patterns], policy, names))
    for number, pattern in enumerate(policy.patterns):
        items = pattern.items
        ceilings = {target: after.ceiling(items, target) for target in pattern.targets}
        ceiling = min(ceilings.values())
        met = after.of[items] < ceiling if met_in_whole is None else met_in_whole[number]
        ceilings.pop(Chance(), None)  # a support just under chance does not stand out
        threshold = min(ceilings.values(), default=None)
        exposure = check.exposure(
            number, len(items), before.of[items], after.of[items], threshold, met
        )
        is_over = met and threshold is not None and after.of[items] >= threshold
        found = searches.search(
            in_baskets[number], is_chance=threshold is None, is_ranked=exposure.hole is not None
        )
        yield PatternAudit(
            label=pattern.label,
            items=tuple(policy.names(items)),
            targets=tuple(describe(target, policy) for target in pattern.targets),
            support_before=before.of[items],
            support_after=after.of[items],
            ceiling=max(ceiling, (after.of[items] + 1) * met),
            met=met,
            lift_before=before.lift(items),
            lift=after.lift(items),
            hole_rank=exposure.hole.rank if exposure.hole else None,
            expected=exposure.hole.expected if exposure.hole else None,
            examined=exposure.examined,
            conspicuous=exposure.conspicuous,
            just_under=exposure.just_under,
            exposure=" ".join([exposure.sentence, *(sign.sentence for sign in found.signs)]),
            signs=(_OVER_IN_SLICE,) * is_over + exposure.signs + found.signs,
            cuts=found.cuts,
            companion_rank=found.companion_rank,
        )


def _supports(keys: list[Itemset], itemsets: Itemsets, baskets: Baskets) -> Supports:
    supports = count_supports(itemsets, baskets).tolist()
    return Supports({(): baskets.transactions, **dict(zip(keys, supports, strict=True))})
