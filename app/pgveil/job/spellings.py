"""Matching the job's items with the data's. A typo must never publish a secret."""

from collections.abc import Mapping
from itertools import chain, permutations

from pgveil.errors import InputError
from pgveil.job.patterns import Brief
from pgveil.suggest import fold, nearest


def check_names(brief: Brief, supports: Mapping[str, int], *, remembered: bool) -> None:
    """Items that have left the source are at 0 in `supports`, and count only if `remembered`."""
    hide = brief.hide
    places = dict.fromkeys(chain(*hide.same), "hide.same")
    places |= dict.fromkeys(brief.listed, "[sensitivity]") | brief.places
    if hide.variants is None:
        _refuse_variants(brief, places, supports)
    spelling = brief.spelling
    held = (name for name, support in supports.items() if support or remembered)
    known = set(map(spelling, places)).intersection(map(spelling, chain(held, hide.absent)))
    for name, place in places.items():
        if spelling(name) not in known:
            raise _never_held(name, place, supports)


def match_spellings(brief: Brief, names: Mapping[str, int]) -> dict[str, int]:
    """For each name in the data that is a restrictive item, its number in the policy."""
    numbers = {brief.identity(name): number for number, name in enumerate(brief.policy.items)}
    return {name: numbers[same] for name in names if (same := brief.identity(name)) in numbers}


def aliases(brief: Brief, spellings: Mapping[str, int]) -> dict[str, str]:
    """The policy's name for each restrictive item, in the job's spelling and in those matched."""
    items = brief.policy.items
    return {name: name for name in items} | {name: items[n] for name, n in spellings.items()}


def synonyms(brief: Brief, names: Mapping[str, int]) -> list[tuple[str, str]]:
    """The pairs of names in the data that the job treats as one item, both ways round."""
    groups: dict[str, list[str]] = {}
    for name in names if brief.has_synonyms else ():
        groups.setdefault(brief.identity(name), []).append(name)
    return [pair for group in groups.values() for pair in permutations(group, 2)]


def _refuse_variants(brief: Brief, places: Mapping[str, str], supports: Mapping[str, int]) -> None:
    given: dict[str, list[str]] = {}
    for name in places:
        given.setdefault(fold(name), []).append(name)
    for other in (name for name, support in supports.items() if support):
        for name in given.get(fold(other), ()):
            if brief.identity(name) != brief.identity(other):
                advice = (
                    'only by case, spacing, Unicode form or a trailing ".0". Correct one of them, '
                    'or say which they are: variants = "same" or variants = "different" in [hide].'
                )
                raise InputError(
                    f"An item in the source differs from one in {places[name]} {advice}",
                    named=f"{other!a} in the source differs from {name!a} in {places[name]} "
                    + advice,
                )


def _never_held(name: str, place: str, supports: Mapping[str, int]) -> InputError:
    advice = "Correct its spelling, or list it in hide.absent if it is not on sale."
    sentences = [
        f'The source has never held "{name}", named in {place}.',
        nearest(name, (other for other in supports if other != name)),
    ]
    return InputError(
        f"The source has never held an item named in {place}. {advice}",
        named=" ".join([*filter(None, sentences), advice]),
    )
