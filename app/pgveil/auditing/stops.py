"""The search for a pattern that stops dead, as one does that has used up its count."""

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.divisions import Division
from pgveil.auditing.findings import Sign
from pgveil.auditing.sides import Side, Split
from pgveil.auditing.significance import noise_limit, surprise
from pgveil.mining.cuts import MIN_EXPECTED

DEAD = 0.1  # of the earlier rate, at most


def find_stop(
    pattern: Side, split: Split | None, order: Division, patterns: int, is_chance: bool
) -> Sign | None:
    """`order` has its cuts in the order of time."""
    observed = order.count(pattern.holders)
    # Against what chance would give, so that an item which goes off sale stops nothing.
    weights = order.counts(split).expected if split else order.sizes
    total = len(pattern.holders)
    if total < MIN_EXPECTED:
        return None
    earlier = np.cumsum(observed)[:-1]
    share = (np.cumsum(weights)[:-1] / weights.sum()).clip(1e-9, 1)
    later, at_old_rate = total - earlier, earlier / share * (1 - share)
    surprises = surprise(later, total * (1 - share), total * share * (1 - share))
    surprises[(later > DEAD * at_old_rate) | (earlier < MIN_EXPECTED)] = 0
    last = int(surprises.argmax())
    if surprises[last] <= noise_limit(patterns * len(earlier)):
        return None
    start = order.dimension.labels[last + 1]
    if order.dimension.name != "night":
        start += f" of {order.dimension.name}"
    sentence = (
        f"A partner follows {pattern.name} over time. It is in {earlier[last]:,} transactions "
        f"before {start}, and in {later[last]:,} from then on, where its earlier rate would give "
        f"{at_old_rate[last]:,.0f}."
    )
    return Sign("stop", sentence, advice.on_hiding(is_chance) if split else _SINGLE_ITEM)


_SINGLE_ITEM = (
    "A count is used up sooner or later. Give it a percentage, which grows with the data, or "
    "below = 1."
)
