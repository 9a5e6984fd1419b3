"""Matching the job's groups with the products and the data. A typo must never publish a secret."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import permutations, product

from pgveil.errors import InputError
from pgveil.patterns.membership import Membership
from pgveil.policy import Chance, Confidence
from pgveil.suggest import counted, fold, nearest

_ABSENT = "or list the group in hide.absent if it is not on sale"


def check_groups(membership: Membership, supports: Mapping[str, int], *, remembered: bool) -> None:
    """Items that have left the source are at 0 in `supports`, and count only if `remembered`."""
    named, products = membership.named, membership.products
    if not named.groups:
        return
    items = {named.identity(name) for name, support in supports.items() if support or remembered}
    listed = set(map(named.identity, products.items))
    if products.columns and items.isdisjoint(listed):
        raise InputError(
            "The product list has none of the source's items. Check that products.item names the "
            "same code as source.item, and that both write it alike."
        )
    sold = {group for item in items for group in membership.counts_as(item)[1:]}
    for name in named.groups:
        if named.identity(name) in items | listed:
            raise _refusal(name, "has the name of an item. Rename the group")
        if name not in named.hide.absent:
            _check_values(membership, name)
            if named.identity(name) not in sold:
                raise _refusal(name, f"has no item that the source has had. Correct it, {_ABSENT}")


def _check_values(membership: Membership, name: str) -> None:
    for column, values in membership.named.groups[name].where.items():
        for value in values:
            if fold(value) not in membership.products.rows_by_value[column]:
                fault = f'asks for a value of "{column}" that no product has'
                advice = f"Correct or remove it, {_ABSENT}"
                known = nearest(value, filter(None, set(membership.products.columns[column])))
                hint = " ".join(filter(None, [known, advice]))
                raise _refusal(name, f"{fault}. {advice}", f'{fault}: "{value}". {hint}')


def check_overlaps(membership: Membership, on_sale: Mapping[str, tuple[int, ...]]) -> list[str]:
    """Refuse a ratio between a group and a part of it. Return warnings on other shared items.

    `on_sale` has, for each restrictive item in the source, the policy's items that it counts as.
    """
    policy, kinds = membership.named.policy, Counter(on_sale.values())
    shared: Counter[tuple[int, ...]] = Counter()
    for numbers, count in kinds.items():
        shared.update(dict.fromkeys(product(numbers, repeat=2), count))
    if all(len(numbers) == 1 for numbers in kinds):
        return []
    warnings = []
    for pattern in policy.patterns:
        pairs = list(permutations(pattern.items, 2))
        is_ratio = any(isinstance(target, Chance | Confidence) for target in pattern.targets)
        for part, whole in pairs if is_ratio else ():
            if 0 < shared[part, whole] == shared[part, part]:
                fault = "so they can never look unrelated. Take it out of the larger group"
                inner, outer = policy.names((part, whole))
                raise InputError(
                    f"In {pattern.label}, one group holds all of another group or item, {fault}.",
                    named=f'In {pattern.label}, "{outer}" holds all of "{inner}", {fault}.',
                )
        if most := max((shared[pair] for pair in pairs), default=0):
            warnings.append(
                f"Two groups of {pattern.label} share {counted(most, 'item')}. Such an item counts "
                "as both, even when it is bought alone, so it may lose most of its rows."
            )
    return warnings


def listed_twice(membership: Membership) -> Iterator[str]:
    for column in membership.products.columns:
        if count := sum(len(values) > 1 for values in membership.values_of(column).values()):
            yield (
                f'The product list gives several values of "{column}" for '
                f"{counted(count, 'item')}. Such an item is in every group that one of its rows "
                "matches."
            )


def _refusal(group: str, fault: str, in_full: str | None = None) -> InputError:
    return InputError(f"A group {fault}.", named=f'The group "{group}" {in_full or fault}.')
