"""Pairs of members of two groups, which can sell together while the groups look unrelated."""

from dataclasses import dataclass

import numpy as np

from pgveil.mining.arrays import Integers, Numbers, joined, pairs
from pgveil.mining.cuts import Floats, expectation

ANY = -1  # in the place of a member: the whole side


@dataclass(frozen=True)
class MemberRows:
    """One side of a pattern: its holders, and which members they hold."""

    holders: Numbers  # rising
    transactions: Numbers
    members: Numbers

    def holding(self, member: int) -> Numbers:
        return (
            self.holders if member == ANY else np.unique(self.transactions[self.members == member])
        )

    def with_any(self) -> Integers:
        """Distinct (transaction << 32 | member + 1), rising."""
        members = joined([self.members, np.full_like(self.holders, ANY)]) + 1
        keys = np.sort(joined([self.transactions, self.holders]).astype(np.int64) << 32 | members)
        return keys.compress(np.diff(keys, prepend=-1) != 0)


@dataclass(frozen=True)
class MemberPairs:
    """Each pair that occurs at all, but for that of the two whole sides."""

    ones: Integers
    rests: Integers
    observed: Integers
    expected: Floats
    deviation: Floats  # the standard deviation by chance

    @classmethod
    def count(cls, one: MemberRows, rest: MemberRows, transactions: int) -> MemberPairs:
        sides = one.with_any(), rest.with_any()
        (left, lefts), (right, rights) = ((keys >> 32, keys & 0xFFFFFFFF) for keys in sides)
        firsts = right.searchsorted(left)
        blocks = pairs(firsts, right.searchsorted(left, side="right") - firsts)
        keys = np.concatenate(
            [np.empty(0, np.int64), *(lefts[a] << 32 | rights[b] for a, b in blocks)]
        )
        keys, observed = np.unique(keys[keys > 0], return_counts=True)
        ones, rests = keys >> 32, keys & 0xFFFFFFFF
        supports = np.bincount(lefts, minlength=1)[ones], np.bincount(rights, minlength=1)[rests]
        return cls(ones - 1, rests - 1, observed, *expectation(np.array(transactions), *supports))
