import random
from fractions import Fraction
from unittest.mock import Mock

import pytest

from pgveil import limits
from pgveil.hiding import keepable
from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.inputs import RowState
from pgveil.hiding.planner.marks import DELETABLE, Scope
from pgveil.hiding.planner.working_copy import WorkingCopy
from pgveil.hiding.strategies.preserve import at_risk
from pgveil.hiding.strategies.preserve.chain import Chain
from pgveil.hiding.strategies.preserve.schedule import Phase
from pgveil.hiding.strategies.scs import scs
from pgveil.hiding.strategies.victim_graph import victim_graph
from pgveil.policy import Chance, Share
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


class Toy:
    def __init__(self, seed, items="abcdefg", baskets=30, counts_only=True, as_share=False):
        rng = random.Random(seed)
        self.items = list(items)
        self.baskets = random_baskets(rng, self.items, baskets)
        self.patterns = random_patterns(rng, self.items, rng.randint(1, 4))
        self.min_support = rng.randint(2, 2 + baskets // 6)
        self.targets = [
            rng.choice([1, self.min_support]) if counts_only else random_target(rng, pattern)
            for pattern in self.patterns
        ]
        self.sensitivity = random_sensitivity(rng, self.items, self.patterns)
        policy = make_policy(self.patterns, self.targets, self.sensitivity)
        share = Share(Fraction(self.min_support, len(self.baskets)))
        self.case = make_case(
            self.baskets, policy, min_support=share if as_share else self.min_support
        )
        self.keepable = [
            itemset
            for itemset in subsets(self.items)
            if support(itemset, self.baskets) >= self.min_support
            and not any(pattern <= set(itemset) for pattern in self.patterns)
        ]

    def victims(self, strategy):
        return self.case.victims(decide(self.case.inputs, strategy))

    def hidden_by(self, victims):
        return all_met(self.patterns, self.targets, without(self.baskets, victims))

    def harm(self, victims):
        left = without(self.baskets, victims)
        lost = sum(support(itemset, left) < self.min_support for itemset in self.keepable)
        return lost, round(sum(1 / self.sensitivity[item] for _, item in victims), 9)


@pytest.mark.slow
@pytest.mark.parametrize("counts_only", [True, False])
def test_preserve_is_never_worse_than_scs_and_has_no_needless_victim(counts_only):
    better = 0
    for seed in range(25):
        toy = Toy(seed, counts_only=counts_only)
        victims = toy.victims("preserve")
        assert toy.hidden_by(victims)
        ours, papers = toy.harm(victims), toy.harm(toy.victims("scs"))
        assert ours <= papers, seed
        better += ours[0] < papers[0]
        if Chance() not in toy.targets:  # which goes below a lift of 1 on purpose
            assert not any(toy.hidden_by(victims - {victim}) for victim in victims), seed
    assert better > 5


@pytest.mark.slow
def test_preserve_finds_the_optimum_of_tiny_cases():
    for seed in range(40):
        toy = Toy(seed, items="abcd", baskets=4)
        rows = [(t, i) for t, items in enumerate(toy.baskets) for i in items if toy.sensitivity[i]]
        if len(rows) <= 10:
            best = min(toy.harm(gone) for gone in subsets(rows) if toy.hidden_by(gone))
            assert toy.harm(toy.victims("preserve")) == best, seed


def test_a_sample_of_the_itemsets_never_leads_below_scs(monkeypatch):
    monkeypatch.setattr(at_risk, "MAX_ITEMSETS", 1)
    for seed in range(10):
        toy = Toy(seed)
        assert toy.harm(toy.victims("preserve")) <= toy.harm(toy.victims("scs"))


@pytest.mark.parametrize("bulk", [False, True])
def test_the_search_counts_lost_itemsets_rightly(monkeypatch, bulk):
    monkeypatch.setattr(at_risk, "BLOCK_WORDS", 1)
    toy = Toy(0, items="abcdefghij", baskets=200)
    inputs = toy.case.inputs
    loss_counter = keepable.LossCounter(
        inputs.mining, [p.items for p in inputs.policy.patterns], inputs.mining.transactions
    )
    problem = WorkingCopy(inputs, loss_counter).problem(Scope.ALL_COPIES, DELETABLE)
    graph = victim_graph(problem)
    itemsets = at_risk.itemsets_at_risk(problem, graph, loss_counter)
    assert len(itemsets.slack) > 128
    chain = Chain(graph, itemsets, problem.members, seed=0)
    start = chain.adopt(graph.rows(scs(problem)))
    end = chain.improve(start, (Phase(1, bulk=bulk),), work=10**7)
    assert set(end.rows) != set(start.rows)
    for outcome in start, end:
        victims = toy.case.victims(graph.victims(outcome.rows))
        assert toy.hidden_by(victims)
        assert outcome.lost == toy.harm(victims)[0]


@pytest.mark.parametrize("as_share", [False, True])
@pytest.mark.slow
def test_results_repeat(as_share):
    toy = Toy(0, items="abcdefghij", baskets=200, as_share=as_share)
    assert toy.victims("preserve") == toy.victims("preserve") != toy.victims("scs")


def test_planning_for_later_runs_never_leads_below_scs():
    for seed in range(6):
        toy = Toy(seed, baskets=100, counts_only=seed % 2, as_share=True)
        victims = toy.victims("preserve")
        assert toy.hidden_by(victims)
        assert toy.harm(victims) <= toy.harm(toy.victims("scs")), seed


def deleted_items(min_support, holders, hidden=0):
    """Hide a + b among 1,000 baskets. Deleting a weighs less, but takes 6 holders from a + x."""
    baskets = [set("ax")] * (holders - 6) + [set("abx")] * 6 + [set("a"), set("b"), set("bx")] * 100
    baskets += [set("z")] * (1000 - len(baskets))
    # scs deletes c, and so loses c + y. That leaves `preserve` free to delete more weight.
    baskets[-30:] = [set("cdy")] * 10 + [set("cy")] * 20
    policy = make_policy([set("ab"), set("cd")], [1, 1], {"b": 0.9, "d": 0.9})
    states = {(position, "a"): RowState.HIDDEN for position in range(hidden)}
    case = make_case(baskets, policy, states, min_support)
    return {item for _, item in case.victims(decide(case.inputs, "preserve"))} & set("ab")


@pytest.mark.parametrize(
    ("holders", "hidden"),
    [
        pytest.param(31, 0, id="would have nothing to spare"),
        pytest.param(24, 0, id="is nearly frequent"),
        pytest.param(27, 3, id="was lost to earlier victims, but only just"),
    ],
)
def test_a_share_spares_an_itemset_that_later_transactions_could_tip(holders, hidden):
    assert deleted_items(25, holders, hidden) == {"a"}
    assert "b" in deleted_items(Share(Fraction(25, 1000)), holders, hidden)


@pytest.mark.parametrize("holders", [15, 40])
def test_a_share_deletes_no_more_for_an_itemset_far_from_the_threshold(holders):
    assert deleted_items(Share(Fraction(25, 1000)), holders) == {"a"}


def test_too_many_nearly_frequent_itemsets_are_no_error(monkeypatch):
    toy = Toy(0, items="abcdefghij", baskets=200, as_share=True)
    mining = toy.case.inputs.mining
    frequent = keepable.frequent_itemsets(mining.baskets, mining.min_support)
    monkeypatch.setattr(limits, "MINED_ITEMSETS", len(frequent))
    assert mining.drift
    assert len(mining.nearly_frequent) == len(frequent)


def test_the_planner_and_its_caller_mine_once(monkeypatch):
    miner = Mock(wraps=keepable.frequent_itemsets)
    monkeypatch.setattr(keepable, "frequent_itemsets", miner)
    toy = Toy(0)
    toy.victims("scs")
    assert not miner.called
    toy.victims("preserve")
    assert len(toy.case.inputs.mining.nearly_frequent)
    assert miner.call_count == 1
