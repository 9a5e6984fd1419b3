"""What a release costs those who mine it.

Only a transaction that changed can change a support, so the source is mined once and each release
is judged by recounting the changed transactions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from pgveil.auditing.changes import Changes
from pgveil.mining.arrays import Integers, Mask
from pgveil.mining.baskets import Baskets
from pgveil.mining.groups import Groups
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.lattice import Lattice
from pgveil.mining.miner import frequent_itemsets
from pgveil.mining.rules import Rules, RuleThresholds, find_rules
from pgveil.policy import Itemset


def lost_itemsets(
    before: Itemsets,
    source: Baskets,
    release: Baskets,
    groups: Groups,
    patterns: Sequence[Itemset],
    min_support: int,
) -> Itemsets:
    """Those of the source's frequent itemsets that contain no pattern and are frequent no more.

    The patterns' items are numbers of groups.
    """
    changes = Changes.between(source, release)
    losses = Losses.of(before, changes, groups, patterns, min_support)
    return before.select(losses.lost)


@dataclass(frozen=True)
class Losses:
    """Every itemset that is frequent in the source or the release, with its support in both."""

    lattice: Lattice
    after: Integers
    has_pattern: Mask  # contains a pattern
    min_support: int

    @classmethod
    def of(
        cls,
        itemsets: Itemsets,
        changes: Changes,
        groups: Groups,
        patterns: Sequence[Itemset],
        min_support: int,
    ) -> Losses:
        lattice = Lattice(itemsets)
        after = itemsets.supports + changes.support_changes(itemsets)
        return cls(lattice, after, groups.containing(lattice, patterns), min_support)

    @property
    def was_frequent(self) -> Mask:
        return self.lattice.itemsets.supports >= self.min_support

    @property
    def is_frequent(self) -> Mask:
        return self.after >= self.min_support

    @property
    def keepable(self) -> Mask:
        return self.was_frequent & ~self.has_pattern

    @property
    def lost(self) -> Mask:
        return self.keepable & ~self.is_frequent

    @property
    def hidden(self) -> Mask:
        """The frequent itemsets that contain a pattern and are frequent no more."""
        return self.was_frequent & self.has_pattern & ~self.is_frequent

    @property
    def artifactual(self) -> Mask:
        return self.is_frequent & ~self.was_frequent

    def rules(self, min_confidence: Fraction) -> tuple[Rules, Rules, Rules]:
        """The source's rules, those of them that the release lacks, and the release's new ones."""
        before = RuleThresholds(self.lattice.itemsets.supports, self.was_frequent, min_confidence)
        after = RuleThresholds(self.after, self.is_frequent, min_confidence)
        old, new = find_rules(self.lattice, before), find_rules(self.lattice, after)
        gone = old.select(~after.met(old.unions, old.antecedents))
        return old, gone, new.select(~before.met(new.unions, new.antecedents))


def frequent_on_either_side(
    source: Baskets, release: Baskets, changes: Changes, min_support: int
) -> Itemsets:
    """The itemsets that are frequent in the source or the release, with the source's supports."""
    before = frequent_itemsets(source, min_support)
    if not len(changes.invented):
        return before  # deletions raise no support
    after = frequent_itemsets(release, min_support)
    supports = after.supports - changes.support_changes(after)
    return before + Itemsets(after.starts, after.items, supports).select(supports < min_support)
