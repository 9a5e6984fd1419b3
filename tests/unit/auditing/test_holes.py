import math
from itertools import combinations
from random import Random

import pytest

from pgveil import limits
from pgveil.policy import Chance
from support import brute_force
from support.audits import audit_of


def holes_by_definition(baskets, items):
    supports = brute_force.all_supports(baskets)
    supports[frozenset()] = sum(map(bool, baskets))
    depths = {}
    for hole in (frozenset(c) for size in (2, 3, 4) for c in combinations(items, size)):
        if min(supports[hole - {x}] for x in hole) < 20:
            continue
        seen = supports[hole]
        expected = min(
            supports[hole - {x}] * supports[hole - {y}] / supports[hole - {x, y}]
            for x, y in combinations(hole, 2)
        )
        if expected >= 8 and seen < expected:
            depths[hole] = expected - seen + seen * math.log(max(seen, 1) / expected)
    return sorted(depths, key=lambda hole: (-depths[hole], sorted(hole)))


@pytest.mark.parametrize("seed", range(8))
def test_ranks_agree_with_the_definition(seed):
    random = Random(seed)
    items = [str(item) for item in range(5, 15)]
    shares = [random.uniform(0.05, 0.7) for _ in items]
    baskets = [
        {item for item, share in zip(items, shares, strict=True) if random.random() < share}
        for _ in range(400)
    ]
    patterns = random.sample(sorted(map(sorted, brute_force.subsets(items))), 500)
    ranks = {hole: rank for rank, hole in enumerate(holes_by_definition(baskets, items), 1)}

    audit = audit_of(baskets, baskets, patterns, min_support=60)

    assert audit.hole_candidates == len(ranks)
    assert [p.hole_rank for p in audit.patterns] == [ranks.get(frozenset(p)) for p in patterns]
    assert audit.hole_ranks


def test_equally_deep_holes_rank_by_name_as_text():
    baskets = [["9"], ["10"], ["2"]] * 30
    audit = audit_of(baskets, baskets, [["2", "9"], ["10", "9"], ["10", "2"]], min_support=20)
    assert [pattern.hole_rank for pattern in audit.patterns] == [3, 2, 1]


def hidden_pair(left, target):
    """Two items that were together in 200 of 400 transactions, and now are in `left`."""
    source = ["abz"] * 200 + ["z"] * 200
    release = ["abz"] * left + [("az", "bz")[n % 2] for n in range(200 - left)] + ["z"] * 200
    audit = audit_of(source, release, ["ab"], [target], min_support=20)
    return audit.patterns[0]


def test_hiding_completely_leaves_a_conspicuous_hole():
    pattern = hidden_pair(0, 1)
    assert (pattern.hole_rank, pattern.expected) == (1, 25)
    assert (pattern.conspicuous, pattern.just_under) == (True, False)
    assert "could guess it" in pattern.exposure


def test_stopping_at_the_threshold_leaves_a_pattern_just_under_it():
    pattern = hidden_pair(79, 80)
    assert (pattern.conspicuous, pattern.just_under) == (False, True)
    assert "just under the threshold of 80" in pattern.exposure
    assert not hidden_pair(60, 80).just_under


def test_hiding_to_chance_avoids_both():
    pattern = hidden_pair(34, Chance())
    assert (pattern.met, pattern.ceiling, pattern.hole_rank) == (True, 35, 1)
    assert (pattern.conspicuous, pattern.just_under) == (False, False)


def test_a_pattern_that_misses_its_target_is_not_called_hidden():
    assert "can mine it" in hidden_pair(80, 80).exposure


@pytest.mark.parametrize("pattern", ["a", "abcde"])
def test_a_pattern_outside_the_scan_is_not_called_safe(pattern):
    audit = audit_of(["abcde"] * 30, ["bcde"] * 30, [pattern], min_support=20)
    assert (audit.patterns[0].examined, audit.patterns[0].hole_rank) == (False, None)


def test_a_scan_past_the_limit_gets_coarser(monkeypatch):
    monkeypatch.setattr(limits, "MINED_ITEMSETS", 10)
    baskets = ["abcde"] * 30 + ["x", "y"] * 60
    audit = audit_of(baskets, baskets, ["xy"], min_support=60)
    assert (audit.hole_support, audit.hole_ranks) == (40, (1,))
