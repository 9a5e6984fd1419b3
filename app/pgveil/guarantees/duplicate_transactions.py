"""Whether more of the arriving transactions repeat ones that have left than chance explains.

If keys keep their meaning, the transactions with one content are dealt out at random between those
that have left and those that arrive. Renumbering pairs them off instead. No database.
"""

import math
from collections import Counter
from collections.abc import Sequence

_CHANCE = 1e-5  # of a false alarm on an ordinary night, at most
_SHARE = 0.2  # of the transactions that could be duplicates and that chance leaves without one
# Orders are cancelled and entered again every day. To count, they must be so many or such a share.
_MANY, _SHARE_OF_SOURCE = 100, 0.02
_TILTS = (0.01, 0.03, 0.1, 0.3, 1, 2, 4, 8, 16)


def suspicious_duplicates(turnover: Sequence[tuple[int, int, int]], transactions: int) -> int:
    """The number of duplicates, or 0 if it is unremarkable.

    Each entry says that so many left, and so many arrived, of each of so many contents.
    """
    left = sum(gone * contents for gone, _, contents in turnover)
    arrived = sum(came * contents for _, came, contents in turnover)
    duplicates = sum(min(gone, came) * contents for gone, came, contents in turnover)
    if not duplicates:
        return 0
    sizes: Counter[int] = Counter()
    for gone, came, contents in turnover:
        sizes[gone + came] += contents
    laws = [
        (_duplicates_by_chance(n, left / (left + arrived)), count) for n, count in sizes.items()
    ]
    expected = sum(count * sum(k * math.exp(log) for k, log in law) for law, count in laws)
    least = max(
        _SHARE * (min(left, arrived) - expected), min(_MANY, _SHARE_OF_SOURCE * transactions)
    )
    if duplicates - expected < least:
        return 0
    # Chernoff's bound on the chance of so many duplicates.
    bound = min(
        sum(count * _log_moment(law, t) for law, count in laws) - t * duplicates for t in _TILTS
    )
    return duplicates if bound < math.log(_CHANCE) else 0


def _duplicates_by_chance(size: int, share: float) -> list[tuple[int, float]]:
    """For each likely way to deal out equal transactions: the duplicates, and its log chance."""
    mean, reach = round(size * share), 20 + 5 * math.isqrt(size)
    return [
        (
            min(gone, size - gone),
            math.lgamma(size + 1) - math.lgamma(gone + 1) - math.lgamma(size - gone + 1)
            + gone * math.log(share) + (size - gone) * math.log(1 - share),
        )
        for gone in range(max(mean - reach, 0), min(mean + reach, size) + 1)
    ]  # fmt: skip


def _log_moment(law: list[tuple[int, float]], tilt: float) -> float:
    terms = [log + tilt * duplicates for duplicates, log in law]
    top = max(terms)
    return top + math.log(sum(math.exp(term - top) for term in terms))
