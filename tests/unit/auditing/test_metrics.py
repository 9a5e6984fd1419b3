import json
from collections import Counter
from dataclasses import asdict
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from pgveil import limits
from pgveil.auditing import metrics
from pgveil.auditing.losses import lost_itemsets
from pgveil.mining.baskets import Baskets
from pgveil.mining.groups import Groups
from pgveil.mining.miner import frequent_itemsets
from pgveil.policy import Chance, Share
from support import brute_force
from support.audits import audit_of
from support.planner_inputs import Rule

PAPER_SOURCE = ["ABCEF", "BCD", "ACDF", "AE", "BCDE", "ACDE"]
PAPER_RELEASE = ["ABEF", "BD", "ADF", "AE", "BCE", "ADE"]


def test_the_papers_example():
    audit = audit_of(PAPER_SOURCE, PAPER_RELEASE, ["AC", "CD"], min_support=2)

    assert audit.passed
    assert (audit.deletions, audit.hiding_failure, audit.artifactual_patterns) == (5, 0, 0)
    assert (audit.sanitization_rate, audit.dissimilarity) == (5 / 7, 5 / 22)
    assert [(p.support_before, p.support_after) for p in audit.patterns] == [(3, 0), (4, 0)]
    assert [(item.item, item.share) for item in audit.items] == [("C", 4 / 5), ("D", 1 / 4)]
    assert json.loads(json.dumps(asdict(audit), allow_nan=False))["lost"][0]["items"] == ["C"]


def test_without_min_support_only_the_mined_figures_are_missing():
    audit = audit_of(PAPER_SOURCE, PAPER_RELEASE, ["AC", "CD"])

    assert (audit.passed, audit.sanitization_rate) == (True, 5 / 7)
    assert audit.misses_cost is audit.lost_itemsets is audit.new_rules is None
    assert (audit.hole_support, audit.patterns[0].examined) == (20, True)


def random_case(seed):
    """On odd seeds someone has added rows, and transactions, to the release."""
    random = Random(seed)
    source = [set(map(str, basket)) for basket in brute_force.random_baskets(random)[:300]]
    release = [{item for item in sorted(basket) if random.random() > 0.1} for basket in source]
    if seed % 2:
        for basket in random.sample(release, 8):
            basket |= {"0", "new"}
    holders = random.sample([sorted(basket) for basket in source if len(basket) > 1], 3)
    return source, release, list({frozenset(random.sample(basket, 2)) for basket in holders})


def listed(changes):
    return {frozenset(c.items): (c.support_before, c.support_after) for c in changes}


def sides(rules):
    return {(frozenset(rule.antecedent), frozenset(rule.consequent)) for rule in rules}


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_mining_both_sides(seed):
    source, release, patterns = random_case(seed)
    old, new = brute_force.all_supports(source), brute_force.all_supports(release)
    before, after = set(brute_force.frequent(source, 3)), set(brute_force.frequent(release, 3))
    keepable = {items for items in before if not any(p <= items for p in patterns)}
    deleted = Counter(item for a, b in zip(source, release, strict=True) for item in a - b)

    audit = audit_of(source, release, patterns, min_support=3)

    assert listed(audit.lost) == {i: (old[i], new[i]) for i in keepable - after}
    assert listed(audit.hidden) == {i: (old[i], new[i]) for i in before - keepable - after}
    assert listed(audit.artifactual) == {i: (old[i], new[i]) for i in after - before}
    assert audit.misses_cost == len(keepable - after) / len(keepable)
    assert audit.artifactual_patterns == len(after - before) / len(after)
    assert bool(audit.artifactual_patterns) == bool(seed % 2)
    assert audit.hiding_failure == sum(new[p] > 0 for p in patterns) / len(patterns)
    assert audit.invented_rows == sum(len(b - a) for a, b in zip(source, release, strict=True))
    assert {item.item: item.deletions for item in audit.items} == deleted


@pytest.mark.parametrize("seed", range(30))
def test_rule_changes_agree_with_mining_both_sides(seed):
    source, release, patterns = random_case(seed)
    confidence = Fraction(2, 3)
    old, new = (
        brute_force.rules(brute_force.frequent(s, 3), confidence) for s in (source, release)
    )
    keepable = {(a, b) for a, b in old if not any(p <= a | b for p in patterns)}

    audit = audit_of(source, release, patterns, min_support=3, min_confidence=confidence)

    assert (sides(audit.rules_lost), sides(audit.rules_new)) == (keepable - new, new - old)
    assert (audit.keepable_rules, audit.hidden_rules) == (len(keepable), len(old - keepable - new))


@pytest.mark.parametrize(
    ("target", "met"),
    [
        (8, True),
        (7, False),
        (Share(Fraction(29, 100)), True),
        (Share(Fraction(28, 100)), False),
        (Rule(Fraction(71, 100), frozenset("a")), True),
        (Rule(Fraction(70, 100), frozenset("a")), False),
        (Rule(Fraction(70, 100), frozenset("b")), True),
    ],
)
def test_a_target_is_missed_at_exactly_its_threshold(target, met):
    release = ["ab"] * 7 + ["a"] * 3 + ["b"] * 15
    audit = audit_of(["ab"] * 25, release, ["ab"], [target])
    assert (audit.passed, audit.hiding_failure) == (met, not met)


@pytest.mark.parametrize(("others", "met"), [(2, True), (3, False)])
def test_chance_allows_a_lift_of_exactly_1(others, met):
    release = ["ab", "a", "b"] * 2 + ["c"] * others
    audit = audit_of(["abc"] * len(release), release, ["ab"], [Chance()])
    assert (audit.passed, audit.highest_lift) == (met, 2 * len(release) / 16)


def test_chance_needs_only_one_item_that_the_others_do_not_predict():
    baskets = ["abc"] * 3 + ["c"] * 5
    assert audit_of(baskets, baskets, ["abc"], [Chance()]).passed


def test_a_percentage_holds_against_the_transactions_that_the_reader_sees():
    source = ["a"] * 6 + ["b"] * 4
    release = ["a"] * 4 + [""] * 2 + ["b"] * 4
    assert not audit_of(source, release, ["a"], [Share(Fraction(1, 2))]).passed


def test_a_pattern_must_meet_all_its_targets():
    baskets = ["ab", "ab", "c"]
    audit = audit_of(baskets, baskets, ["ab", "ab", "ac"], [5, 2, 1])
    assert [pattern.met for pattern in audit.patterns] == [False, True]


@pytest.mark.parametrize("target", [1, Chance(), Rule(Fraction(1, 2), frozenset("a"))])
@pytest.mark.parametrize("source", [[], ["b"]])
def test_an_empty_release_meets_every_target(source, target):
    audit = audit_of(source, [""] * len(source), ["ab"], [target], Share(Fraction(1, 2)))
    assert (audit.passed, audit.sanitization_rate, audit.highest_lift) == (True, 0, 0)


def test_added_rows_do_not_cancel_deleted_ones():
    assert audit_of(["ab"], ["ac"], ["ab"]).dissimilarity == 1


def test_lists_are_capped_and_counts_are_not(monkeypatch):
    monkeypatch.setattr(metrics, "LISTED_ITEMSETS", 2)
    monkeypatch.setattr(metrics, "LISTED_RULES", 3)
    audit = audit_of(["abcd"], [""], ["xy"], min_support=1)
    assert (audit.lost_itemsets, len(audit.lost)) == (15, 2)
    assert (audit.lost_rules, len(audit.rules_lost)) == (50, 3)


def test_too_many_rules_do_not_stop_the_audit(monkeypatch):
    monkeypatch.setattr(limits, "MINED_RULES", 2)
    audit = audit_of(PAPER_SOURCE, PAPER_RELEASE, ["AC"], min_support=2)
    assert (audit.passed, audit.lost_rules, bool(audit.lost)) == (True, None, True)


def test_lost_itemsets_of_data_that_spans_several_blocks():
    random = np.random.default_rng(0)
    source = Baskets.of([np.flatnonzero(row) for row in random.random((40_000, 12)) < 0.4], 12)
    victims = random.choice(len(source), 3_000, replace=False)
    release = source.without(victims, victims % 3)
    before = frequent_itemsets(source, 2_500)

    lost = lost_itemsets(
        before, source, release, Groups.of([[1], [0]], source.item_count), [(0, 1)], 2_500
    )

    gone = set(before) - set(frequent_itemsets(release, 2_500))
    assert set(lost) == {items for items in gone if items[:2] != (0, 1)}
    assert 0 < len(lost) < len(gone)
