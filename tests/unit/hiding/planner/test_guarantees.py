"""Every strategy and every kind of target, night after night."""

import random
from collections import Counter
from fractions import Fraction

import pytest

from pgveil.hiding.planner import working_copy
from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.inputs import RowState
from pgveil.hiding.strategies.registry import STRATEGIES, Strategy
from pgveil.hiding.strategies.scs import scs
from pgveil.hiding.victims import Victims
from pgveil.policy import Share
from support.planner_inputs import Rule, make_case, make_policy, without
from support.toys import (
    all_met,
    meets,
    random_baskets,
    random_patterns,
    random_sensitivity,
    random_target,
    support,
)

ITEMS = list("abcdef")


class Job:
    """A source, a policy and a ledger."""

    def __init__(self, baskets, patterns, targets, sensitivity=None, strategy="scs"):
        self.baskets = [set(basket) for basket in baskets]
        self.patterns, self.targets, self.sensitivity = patterns, targets, sensitivity or {}
        self.strategy = strategy
        self.states = {}

    def run(self):
        self.policy = make_policy(self.patterns, self.targets, self.sensitivity)
        rows = [known | basket for known, basket in zip(self.merge(), self.baskets, strict=True)]
        case = make_case(rows, self.policy, self.states, min_support=3)
        self.decision = decide(case.inputs, self.strategy)
        victims = case.victims(self.decision)
        assert len(victims) == len(self.decision.items)
        retracted = {row for row, state in self.states.items() if state == RowState.RETRACTED}
        for row in victims:
            assert row[1] in self.baskets[row[0]]
            self.states[row] = RowState.RETRACTED if row in self.states else RowState.HIDDEN
        self.states |= dict.fromkeys(retracted - victims, RowState.PUBLISHED)
        for position, basket in enumerate(self.baskets):
            for item in basket:
                self.states.setdefault((position, item), RowState.PUBLISHED)
        return victims - retracted

    def rows(self, *states):
        baskets = [set() for _ in self.baskets]
        for (position, item), state in self.states.items():
            if state in states:
                baskets[position].add(item)
        return baskets

    def release(self):
        return self.rows(RowState.PUBLISHED)

    def merge(self):
        return self.rows(RowState.PUBLISHED, RowState.RETRACTED, RowState.ABSENT)


def edit(rng, job):
    job.baskets += random_baskets(rng, ITEMS, rng.randint(0, 12))
    for _ in range(rng.randint(0, 8)):
        position, item = rng.randrange(len(job.baskets)), rng.choice(ITEMS)
        job.baskets[position].add(item)
        if job.states.get((position, item)) == RowState.ABSENT:
            job.states[position, item] = RowState.RETRACTED
    for _ in range(rng.randint(0, 3)):
        position, item = rng.randrange(len(job.baskets)), rng.choice(ITEMS)
        job.baskets[position].discard(item)
        if job.states.get((position, item)) in (RowState.PUBLISHED, RowState.RETRACTED):
            job.states[position, item] = RowState.ABSENT
    if not job.patterns or rng.random() < 0.5:
        kept = rng.randint(0, len(job.patterns))
        added = random_patterns(rng, ITEMS, rng.randint(1, 3))
        added += rng.sample(added, rng.randint(0, 1))  # a pattern with two targets
        job.patterns = job.patterns[:kept] + added
        job.targets = job.targets[:kept] + [random_target(rng, pattern) for pattern in added]
        job.sensitivity = random_sensitivity(rng, ITEMS, job.patterns)


def run_and_check(job):
    """Tell which of the harder cases came up."""
    published, known = job.release(), job.merge()
    victims = job.run()
    release, merge = job.release(), job.merge()
    assert all_met(job.patterns, job.targets, release)
    for pattern, target in zip(job.patterns, job.targets, strict=True):
        assert meets(pattern, target, merge) or support(pattern, merge) == support(pattern, known)
    retracted = {(position, item) for position, item in victims if item in published[position]}
    assert all(job.sensitivity[item] for _, item in retracted)
    for number, pattern in enumerate(job.policy.patterns):
        names = job.policy.names(pattern.items)
        assert job.decision.supports[number] == support(names, release)
        taken_back = support(names, published) - support(names, without(published, retracted))
        assert job.decision.already_out[number] == taken_back
    protected = any(not job.sensitivity[item] for _, item in victims)
    assert not (protected or retracted) or any(known)
    assert not job.run()
    return {"retracted": bool(retracted), "protected": protected}


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_guarantees_hold_over_many_nights(strategy):
    seen = Counter()
    for seed in range(30):
        rng = random.Random(f"{strategy} {seed}")
        job = Job(random_baskets(rng, ITEMS, rng.randint(5, 30)), [], [], strategy=strategy)
        for _ in range(5):
            edit(rng, job)
            seen.update(run_and_check(job))
    assert seen["retracted"] and seen["protected"]


def test_new_victims_come_from_unpublished_rows():
    job = Job(["a", "b"], ["ab"], [1])
    job.run()
    job.baskets = [set("ab"), set("ab")]
    assert job.run() == {(0, "b"), (1, "a")}


def test_a_new_row_does_not_complete_a_pattern_with_a_retracted_one():
    job = Job(["ab"], ["xy"], [1], {"b": 0})
    job.run()
    job.patterns, job.targets = ["ab", "ac"], [1, 1]
    assert job.run() == {(0, "a")}
    assert job.decision.already_out == [1, 0]
    job.baskets[0].add("c")
    assert job.run() == {(0, "c")}


def test_a_retracted_row_comes_back_once_no_target_needs_it_gone():
    job = Job(["ab"] * 5, ["xy"], [1], {"b": 0})
    job.run()
    for below in (1, 3, 6):
        job.patterns, job.targets = ["ab"], [below]
        job.run()
        assert support("ab", job.release()) == below - 1


def test_a_new_row_does_not_complete_a_pattern_with_one_that_has_left():
    job = Job(["a"], ["ab"], [1])
    job.run()
    job.baskets, job.states[0, "a"] = [{"b"}], RowState.ABSENT
    assert job.run() == {(0, "b")}
    assert job.decision.supports_before == [0]


def test_a_retraction_opens_no_room_for_new_holders():
    job = Job(["abc"], ["ac"], [2], {"b": 0})
    job.run()
    job.patterns, job.targets = ["ac", "ab"], [2, 1]
    job.baskets.append(set("ac"))
    job.run()
    assert support("ac", job.release()) == 0
    assert support("ac", job.merge()) == 1


def test_a_row_of_sensitivity_0_is_withheld_only_when_nothing_else_will_do():
    job = Job(["a", "a", "a"], ["ab"], [3], {"b": 0})
    job.run()
    job.baskets = [set("ab") for _ in range(5)]
    assert Counter(item for _, item in job.run()) == {"a": 2, "b": 1}
    assert job.decision.already_out == [0]


def test_a_pattern_that_stalls_is_hidden_in_one_more_step(monkeypatch):
    excesses = []

    def watched(problem):
        excesses.append(problem.quotas[0].excess)
        return scs(problem)

    monkeypatch.setitem(STRATEGIES, "scs", Strategy(watched))
    monkeypatch.setattr(working_copy, "MAX_STEPS", 1)
    job = Job(["a"] * 50 + ["b"] * 5, ["a"], [Share(Fraction(1, 2))])
    job.run()
    assert excesses == [23, 27]
    assert all_met(job.patterns, job.targets, job.release())


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_confidence_is_lowered_through_the_consequent(strategy):
    rule = Rule(Fraction(3, 10), frozenset("a"))
    job = Job(["ab"] * 40 + ["a"] * 60, ["ab"], [rule], strategy=strategy)
    assert Counter(item for _, item in job.run()) == {"b": 11}


def test_confidence_is_lowered_through_the_antecedent_if_it_must_be():
    job = Job(["ab"] * 40 + ["a"] * 60, ["ab"], [Rule(Fraction(3, 10), frozenset("a"))], {"b": 0})
    assert Counter(item for _, item in job.run()) == {"a": 15}  # 25 of 85


def test_a_rule_that_other_deletions_push_over_is_caught():
    rule = Rule(Fraction(1, 2), frozenset("a"))
    job = Job(["ab"] * 4 + ["ac"] * 4 + ["a"] * 3, ["ab", "ac"], [rule, 1], {"c": 0})
    assert Counter(item for _, item in job.run()) == {"a": 4, "b": 1}


def test_a_strategy_that_finds_nothing_leaves_the_supports_as_they_are(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "scs", Strategy(lambda problem: Victims.of()))
    job = Job(["ab"] * 3, ["ab"], [1])
    assert not job.run()
    assert job.decision.supports == [3]
