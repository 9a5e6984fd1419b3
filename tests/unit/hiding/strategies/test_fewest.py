import math
import random
from fractions import Fraction
from itertools import product

import pytest

from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.inputs import RowState
from pgveil.hiding.strategies.fewest import optimum
from support.planner_inputs import make_case, make_policy, without
from support.toys import (
    all_met,
    random_baskets,
    random_patterns,
    random_sensitivity,
    random_target,
    subsets,
    support,
)

ITEMS = list("abcde")


def toy(seed, baskets=6):
    rng = random.Random(seed)
    patterns = random_patterns(rng, ITEMS, rng.randint(2, 6))
    below = [rng.choice([1, 1, 2, 3]) for _ in patterns]
    sensitivity = random_sensitivity(rng, ITEMS, patterns)
    return random_baskets(rng, ITEMS, baskets), patterns, below, sensitivity


def weight(items, sensitivity):
    return sum(1 / Fraction(sensitivity[item]) for item in items)


def least_weight(baskets, patterns, below, sensitivity):
    """Tries every deletion in every basket, and keeps the lightest way to each set of supports."""
    lightest = {(0,) * len(patterns): 0}
    for basket in baskets:
        ways = [
            ([pattern <= basket - set(gone) for pattern in patterns], weight(gone, sensitivity))
            for gone in subsets([item for item in basket if sensitivity[item]])
        ]
        before, lightest = lightest, {}
        for (supports, so_far), (whole, added) in product(before.items(), ways):
            after = tuple(map(sum, zip(supports, whole, strict=True)))
            if all(map(int.__lt__, after, below, strict=True)):
                lightest[after] = min(so_far + added, lightest.get(after, math.inf))
    return min(lightest.values())


def solve(baskets, patterns, targets, sensitivity, strategy="fewest", states=None):
    case = make_case(baskets, make_policy(patterns, targets, sensitivity), states)
    decision = decide(case.inputs, strategy)
    victims = case.victims(decision)
    assert all_met(patterns, targets, without(baskets, victims))
    return weight([item for _, item in victims], sensitivity), decision


@pytest.mark.parametrize("max_options", [optimum.MAX_OPTIONS, 0], ids=["counted", "one by one"])
@pytest.mark.slow
def test_fewest_equals_brute_force(monkeypatch, max_options):
    monkeypatch.setattr(optimum, "MAX_OPTIONS", max_options)
    for seed in range(80):
        found, decision = solve(*toy(seed))
        assert found == least_weight(*toy(seed)), seed
        assert decision.proven
        assert decision.lower_bound == pytest.approx(float(found))


def test_an_odd_ring_of_patterns_is_not_solved_by_halves():
    found, _ = solve([set("abc")] * 2, ["ab", "bc", "ac"], [1] * 3, dict.fromkeys("abc", 1))
    assert found == 4


@pytest.mark.parametrize(
    "limit, value", [("MAX_EDGES", 0), ("MAX_EDGES", 8), ("MAX_COEFFICIENTS", 6)]
)
@pytest.mark.slow
def test_past_its_limits_fewest_gives_its_best_and_a_true_bound(monkeypatch, limit, value):
    monkeypatch.setattr(optimum, limit, value)
    proofs = set()
    for seed in range(40):
        found, decision = solve(*toy(seed))
        least = least_weight(*toy(seed))
        assert decision.lower_bound - 1e-9 <= least <= found <= solve(*toy(seed), "scs")[0]
        assert found == least or not decision.proven
        proofs.add(decision.proven)
    assert proofs == {True, False}


def test_the_bound_and_the_proof_are_true_for_every_kind_of_target():
    proofs = set()
    for seed in range(80):
        rng = random.Random(seed)
        baskets, patterns, _, sensitivity = toy(seed, baskets=4)
        rows = [(t, item) for t, items in enumerate(baskets) for item in items if sensitivity[item]]
        if len(rows) > 10:
            continue
        targets = [random_target(rng, pattern) for pattern in patterns]
        least = min(
            weight([item for _, item in gone], sensitivity)
            for gone in subsets(rows)
            if all_met(patterns, targets, without(baskets, gone))
        )
        found, decision = solve(baskets, patterns, targets, sensitivity)
        assert decision.lower_bound - 1e-9 <= least <= found, seed
        assert found <= solve(baskets, patterns, targets, sensitivity, "scs")[0]
        assert found == least or not decision.proven
        proofs.add(decision.proven)
    assert proofs == {True, False}


def test_as_few_published_rows_as_possible_are_retracted():
    for seed in range(60):
        baskets, patterns, below, sensitivity = toy(seed)
        states = {
            (t, item): RowState.PUBLISHED for t, items in enumerate(baskets) for item in items
        }
        _, decision = solve(baskets, patterns, below, sensitivity, "scs", states)
        units = {item: int(value > 0) for item, value in sensitivity.items()}
        assert len(decision.items) == least_weight(baskets, patterns, below, units), seed
        before = [support(pattern, baskets) for pattern in dict.fromkeys(patterns)]
        assert (
            list(map(int.__sub__, before, decision.already_out, strict=True)) == decision.supports
        )
