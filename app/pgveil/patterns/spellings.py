"""Matching the job's items with the data's. A typo must never publish a secret."""

from collections.abc import Iterable, Mapping
from itertools import chain

from pgveil.errors import InputError
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.suggest import fold, nearest


def check_names(
    named: NamedPolicy, supports: Mapping[str, int], going_out: Iterable[str], *, remembered: bool
) -> None:
    """Items that have left the source are at 0 in `supports`, and count only if `remembered`."""
    hide = named.hide
    places = named.item_places()
    if hide.variants is None:
        _refuse_variants(named, places, going_out)
    spelling = named.spelling
    held = (name for name, support in supports.items() if support or remembered)
    known = set(map(spelling, places)).intersection(map(spelling, chain(held, hide.absent)))
    for name, place in places.items():
        if spelling(name) not in known:
            raise _never_had(name, place, [*supports, *named.job.groups])


def _refuse_variants(named: NamedPolicy, places: Mapping[str, str], items: Iterable[str]) -> None:
    given: dict[str, list[str]] = {}
    for name in places:
        given.setdefault(fold(name), []).append(name)
    for other in items:
        for name in given.get(fold(other), ()):
            if named.identity(name) != named.identity(other):
                advice = (
                    'only by case, spacing, Unicode form or a trailing ".0". Correct one of them, '
                    'or say which they are: variants = "same" or variants = "different" in [hide].'
                )
                raise InputError(
                    f"An item in the source differs from one in {places[name]} {advice}",
                    named=f"{other!a} in the source differs from {name!a} in {places[name]} "
                    + advice,
                )


def _never_had(name: str, place: str, known: list[str]) -> InputError:
    advice = "Correct its spelling, or list it in hide.absent if it is not on sale."
    sentences = [
        f'The source has never had "{name}", named in {place}.',
        nearest(name, (other for other in known if other != name)),
    ]
    return InputError(
        f"The source has never had an item named in {place}. {advice}",
        named=" ".join([*filter(None, sentences), advice]),
    )
