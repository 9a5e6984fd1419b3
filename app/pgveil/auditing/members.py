"""The search within groups: does one product of each still show what the groups hide?"""

from collections.abc import Sequence

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.findings import Sign
from pgveil.auditing.sides import Side, Split
from pgveil.auditing.significance import noise_limit, surprise
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import MIN_EXPECTED
from pgveil.mining.groups import Groups
from pgveil.mining.member_pairs import ANY, MemberPairs, MemberRows


class MemberSearch:
    """The release has single items. `groups` has the members of each rolled-up one."""

    def __init__(self, release: Baskets, names: Sequence[str], groups: Groups) -> None:
        self._release, self._names, self._groups = release, names, groups

    def sign(self, split: Split, patterns: int, is_chance: bool) -> Sign | None:
        one, rest = self._rows(split.one, split.rest), self._rows(split.rest, split.one)
        found = MemberPairs.count(one, rest, len(self._release))
        surprises = surprise(found.observed, found.expected, found.deviation**2)
        surprises[found.observed < np.maximum(found.expected, MIN_EXPECTED)] = 0
        tries = (
            patterns * (len(set(one.members.tolist())) + 1) * (len(set(rest.members.tolist())) + 1)
        )
        if surprises.max(initial=0) <= noise_limit(tries):
            return None
        top = int(surprises.argmax())
        names = self._name(split.rest, found.rests[top]), self._name(split.one, found.ones[top])
        sentence = (
            f"A partner mines single products. {names[0]} and {names[1]} are together in "
            f"{found.observed[top]:,} transactions where chance would give "
            f"{found.expected[top]:,.1f}."
        )
        return Sign("members", sentence, advice.on_hiding(is_chance))

    def _rows(self, side: Side, other: Side) -> MemberRows:
        baskets = self._release.select(side.holders)
        baskets = baskets.only_rows(
            self._groups.telling_members(side.items, other.items)[baskets.items]
        )
        holders = side.holders.astype(np.int32)
        return MemberRows(holders, holders.repeat(baskets.sizes), baskets.items)

    def _name(self, side: Side, member: int) -> str:
        if member == ANY:
            return side.name
        return (
            self._names[member]
            if len(side.items) == 1
            else f"{side.name} (as {self._names[member]})"
        )
