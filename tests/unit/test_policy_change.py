from fractions import Fraction

import pytest

from pgveil.patterns.change import ResolvedPolicy, compare
from pgveil.policy import Chance, Share
from support.planner_inputs import Rule, make_policy

TENTH = Share(Fraction(1, 10))


def rule(percent, antecedent):
    return Rule(Fraction(percent, 100), frozenset(antecedent))


def numbered(targets):
    policy = make_policy(list(targets), list(targets.values()))
    return ResolvedPolicy(policy, [[name] for name in policy.items], [None] * len(policy.items))


@pytest.mark.parametrize(
    ("old", "new", "loosened", "tightened"),
    [
        ({"ab": 5, "cd": Chance()}, {"dc": Chance(), "ba": 5}, False, False),
        ({"ab": 5}, {"ab": 4}, False, True),
        ({"ab": 5}, {"ab": 5, "abc": 5}, False, False),
        ({"ab": 5}, {"b": 5}, False, True),
        ({"ab": 5}, {"ac": 5}, True, True),
        ({"ab": 11}, {"ab": TENTH}, False, True),
        ({"ab": 10}, {"ab": TENTH}, False, False),
        ({"ab": Chance()}, {"ab": 1}, False, True),
        ({"ab": Chance()}, {"ab": 2}, True, True),
        ({"abc": Chance()}, {"ab": Chance()}, True, True),
        ({"ab": rule(30, "a")}, {"ab": rule(20, "a")}, False, True),
        ({"ab": rule(30, "a")}, {"ab": rule(20, "b")}, True, True),
        ({"bc": rule(30, "b")}, {"bc": rule(30, "b"), "a": 9}, False, True),
    ],
)
def test_what_loosens_and_what_tightens(old, new, loosened, tightened):
    supports = dict.fromkeys("abcd", 1)
    there = compare(numbered(old), numbered(new), supports, 100)
    back = compare(numbered(new), numbered(old), supports, 100)
    assert (bool(there.loosened), bool(there.tightened)) == (loosened, tightened)
    assert (bool(back.tightened), bool(back.loosened)) == (loosened, tightened)
