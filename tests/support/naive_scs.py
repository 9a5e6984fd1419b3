"""The paper's algorithm, step by step and with no thought for speed."""

import re
from fractions import Fraction


def item_order(item):
    """Numbers first, by value; then by code point."""
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", item):
        return (0, Fraction(item), item)
    return (1, 0, item)


def naive_scs(baskets, patterns, below_per_pattern, sensitivity):
    """The sanitized baskets. `below_per_pattern` has counts; an unlisted item has sensitivity 1."""
    source = [set(basket) for basket in baskets]
    released = [set(basket) for basket in baskets]
    below = {}
    for items, target in zip(map(frozenset, patterns), below_per_pattern, strict=True):
        below[items] = min(target, below.get(items, target))

    def support(pattern, database):
        return sum(pattern <= basket for basket in database)

    def degree(basket):
        return sum(pattern <= basket for pattern in below)

    def cover(item, basket):
        return sum(item in pattern and pattern <= basket for pattern in below)

    order = sorted(range(len(source)), key=lambda t: (-degree(source[t]), -len(source[t]), t))
    for pattern in sorted(below, key=lambda pattern: -support(pattern, source)):
        items = sorted(pattern, key=item_order)
        pointer = 0
        for basket in (released[t] for t in order):
            if not pattern <= basket:
                continue
            if support(pattern, released) < below[pattern]:
                break
            scores = {
                item: Fraction(str(sensitivity.get(item, 1))) * cover(item, basket)
                for item in items
            }
            victim = next(
                item
                for item in items[pointer:] + items[:pointer]
                if scores[item] == max(scores.values())
            )
            basket.remove(victim)
            pointer = (items.index(victim) + 1) % len(items)
    return released
