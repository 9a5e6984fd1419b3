"""Matching the job's items with the data's. A typo must never publish a secret."""

from collections.abc import Mapping

from pgveil.errors import InputError
from pgveil.job.patterns import Brief
from pgveil.suggest import fold, nearest


def match_spellings(brief: Brief, supports: Mapping[str, int]) -> dict[str, int]:
    """For each name in the data that is a restrictive item, its number in the policy.

    `supports` has every item that the source has ever held.
    """
    places = dict.fromkeys(brief.listed, "[sensitivity]") | brief.places
    if brief.hide.variants is None:
        _refuse_variants(places, supports)
    identities = {name: brief.identity(name) for name in supports}
    known = {*identities.values(), *map(brief.identity, brief.hide.absent)}
    for name, place in places.items():
        if brief.identity(name) not in known:
            raise _never_held(name, place, supports)
    numbers = {brief.identity(name): number for number, name in enumerate(brief.policy.items)}
    return {name: numbers[same] for name, same in identities.items() if same in numbers}


def _refuse_variants(places: Mapping[str, str], supports: Mapping[str, int]) -> None:
    given: dict[str, list[str]] = {}
    for name in places:
        given.setdefault(fold(name), []).append(name)
    for other in (name for name, support in supports.items() if support):
        for name in given.get(fold(other), ()):
            if name != other:
                advice = (
                    "only by case, spacing or Unicode form. Correct one of them, or say which "
                    'they are: variants = "same" or variants = "different" in [hide].'
                )
                raise InputError(
                    f"An item in the source differs from one in {places[name]} {advice}",
                    named=f"{other!a} in the source differs from {name!a} in {places[name]} "
                    + advice,
                )


def _never_held(name: str, place: str, supports: Mapping[str, int]) -> InputError:
    advice = "Correct its spelling, or list it in hide.absent if it is not on sale yet."
    sentences = [f'The source has never held "{name}", named in {place}.', nearest(name, supports)]
    return InputError(
        f"The source has never held an item named in {place}. {advice}",
        named=" ".join([*filter(None, sentences), advice]),
    )
