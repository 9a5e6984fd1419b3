import random
from fractions import Fraction

import pytest

from pgveil.hiding.planner.decide import decide
from pgveil.hiding.strategies import cover
from pgveil.policy import Share
from support.naive_scs import naive_scs
from support.planner_inputs import make_case, make_policy, without
from support.toys import random_baskets, random_patterns, random_sensitivity

PAPER = [set(items) for items in ("ABCEF", "BCD", "ACDF", "AE", "BCDE", "ACDE")]


def released(baskets, patterns, targets, sensitivity=None, strategy="scs"):
    case = make_case(baskets, make_policy(patterns, targets, sensitivity))
    return without(baskets, case.victims(decide(case.inputs, strategy)))


def test_the_papers_example_gives_its_table_4():
    table_4 = [set(items) for items in ("ABEF", "BD", "ADF", "AE", "BCE", "ADE")]
    assert released(PAPER, ["AC", "CD"], [1, 1], {"A": 0}) == table_4
    assert naive_scs(PAPER, ["AC", "CD"], [1, 1], {"A": 0}) == table_4


@pytest.mark.parametrize("block_cells", [cover.BLOCK_CELLS, 7])
def test_scs_agrees_with_the_naive_transcription(monkeypatch, block_cells):
    monkeypatch.setattr(cover, "BLOCK_CELLS", block_cells)
    for seed in range(200):
        rng = random.Random(seed)
        items = ["2", "10", "007", "a", "B", "é", "z"]
        baskets = random_baskets(rng, items, rng.randint(1, 40))
        patterns = random_patterns(rng, items, rng.randint(1, 7))
        below = [rng.choice([1, 1, 2, 3, 8]) for _ in patterns]
        job = baskets, patterns, below, random_sensitivity(rng, items, patterns)
        assert released(*job) == naive_scs(*job), seed


@pytest.mark.parametrize("low, high", [("0.1", "0.3"), ("1e-40", "3e-40")])
def test_graded_sensitivities_tie_exactly(low, high):
    # For the first pattern, 3 x low ties with 1 x high, and the tie goes to the first item.
    baskets = [set("abcd")]
    sensitivity = {"a": high, "b": low, "c": 1, "d": 1}
    assert released(baskets, ["ab", "bc", "bd"], [1, 2, 2], sensitivity) == [set("bcd")]


def test_a_share_is_exact():
    left = released([set("ab")] * 25, ["ab"], [Share(Fraction(28, 100))])
    assert left.count(set("ab")) == 6


def test_a_share_holds_against_the_transactions_that_are_left():
    baskets = [{"a"}] * 10 + [{"b"}] * 10
    left = released(baskets, ["a"], [Share(Fraction(1, 4))])
    assert left.count({"a"}) == 3  # of 13; 4 of 14 would be too many


def test_swa_takes_the_shortest_transactions_first():
    baskets = [set("abxy"), set("ab"), set("abx")]
    assert released(baskets, ["ab"], [3], strategy="swa") == [set("abxy"), {"b"}, set("abx")]


def test_iga_deletes_the_shared_item_even_where_one_pattern_is_alone():
    baskets = [set("ac"), set("ac"), set("bc"), set("c")]
    left = released(baskets, ["ac", "bc"], [1, 1], strategy="iga")
    assert left == [{"a"}, {"a"}, {"b"}, {"c"}]


def test_iga_deletes_the_rarer_of_equally_shared_items():
    left = released([set("ab"), set("ab"), {"a"}], ["ab"], [1], strategy="iga")
    assert left == [{"a"}] * 3
