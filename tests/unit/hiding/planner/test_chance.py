import math
from fractions import Fraction

import pytest

from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.inputs import RowState
from pgveil.hiding.planner.targets import MAX_MARGIN
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.policy import Chance
from support.planner_inputs import make_case, make_policy, without
from support.toys import meets, support


def baskets_of(**counts):
    return [set(items) for items, count in counts.items() for _ in range(count)]


ASSOCIATED = baskets_of(ab=300, a=300, b=100, z=800)


def hide(baskets, patterns=("ab",), strategy="scs", **options):
    policy = make_policy(patterns, [Chance()] * len(patterns))
    case = make_case(baskets, policy, min_support=50, **options)
    decision = decide(case.inputs, strategy)
    return case.victims(decision), decision


def published(baskets):
    return {(t, item): RowState.PUBLISHED for t, basket in enumerate(baskets) for item in basket}


def test_a_pattern_ends_a_random_margin_below_chance():
    supports = set()
    for seed in range(20):
        left = without(ASSOCIATED, hide(ASSOCIATED, seed=bytes([seed]))[0])
        expected = Fraction(support("a", left) * support("b", left), len(left))
        assert expected - MAX_MARGIN * math.sqrt(expected) < support("ab", left) < expected
        supports.add(support("ab", left))
    assert len(supports) > 3


def test_the_margin_depends_on_the_patterns_names_and_not_on_its_position():
    alone, _ = hide(ASSOCIATED)
    behind_another, _ = hide(ASSOCIATED, ["AB", "ab"])
    assert alone == behind_another


def test_a_pattern_at_chance_is_left_alone():
    victims, decision = hide(baskets_of(ab=25, a=25, b=25, z=25))
    assert not victims
    assert decision.supports == [25]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_longer_pattern_loses_only_its_rarest_item(strategy):
    baskets = baskets_of(abc=100, ab=60, ac=60, bc=60, a=100, c=100, z=500)
    victims, _ = hide(baskets, ["abc"], strategy)
    assert {item for _, item in victims} == {"b"}
    assert meets("abc", Chance(), without(baskets, victims))


def test_published_rows_are_retracted_only_as_far_as_a_lift_of_1():
    victims, decision = hide(ASSOCIATED, states=published(ASSOCIATED))
    assert decision.already_out == [len(victims)]
    assert meets("ab", Chance(), without(ASSOCIATED, victims))
    assert not meets("ab", Chance(), without(ASSOCIATED, sorted(victims)[1:]))


def test_nothing_is_retracted_for_the_margin_below_chance():
    old = baskets_of(ab=250, a=250, b=250, z=250)
    victims, decision = hide([*old, set("ab")], states=published(old))
    assert [position for position, _ in victims] == [len(old)]
    assert decision.already_out == [0]
