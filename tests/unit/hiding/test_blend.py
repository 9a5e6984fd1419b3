"""Chance in every cut and by companions. Each test also shows that the strategy alone fails it."""

import random
from fractions import Fraction

import pytest

from pgveil.hiding.chance import blend, program
from pgveil.hiding.chance.settle import settle
from pgveil.hiding.planner.decide import decide
from pgveil.hiding.planner.inputs import RowState
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.policy import Chance
from support.analyst import companion_rank, deviation, shop, shop_with_companions, worst_cut
from support.jobs import SECRET, support
from support.planner_inputs import Rule, make_case, make_chance, make_policy, without

pytestmark = pytest.mark.slow

PAIR = make_policy([SECRET], [Chance()])
STORES = [str(number % 12) for number in range(6_000)]


class Run:
    def __init__(self, baskets, policy=PAIR, states=None, strategy="scs", seed=0, **columns):
        case = make_case(baskets, policy, states, min_support=100, seed=bytes([seed]))
        self.first = decide(case.inputs, strategy)
        self.decision = settle(case.inputs, make_chance(case, baskets, states, columns), self.first)
        earlier = {row for row, state in (states or {}).items() if state == RowState.HIDDEN}
        self.victims = case.victims(self.decision)
        self.unblended = without(baskets, case.victims(self.first) | earlier)
        self.release = without(baskets, self.victims | earlier)
        self.states = published(baskets) | dict.fromkeys(self.victims | earlier, RowState.HIDDEN)


def published(baskets):
    return {(t, item): RowState.PUBLISHED for t, basket in enumerate(baskets) for item in basket}


def three_stores(seed):
    return shop(seed, len(STORES), lambda number: 0.2 * (number % 12 < 3))


@pytest.mark.parametrize(("seed", "strategy"), list(enumerate(STRATEGIES)))
def test_no_store_stands_out(seed, strategy):
    run = Run(three_stores(seed), strategy=strategy, seed=seed, store=STORES)
    assert worst_cut(run.unblended, STORES) > 3.5
    assert worst_cut(run.release, STORES) < 3
    assert deviation(run.release, "beer", ["diapers"]) <= 0
    assert not run.decision.shortfalls


def test_a_program_too_large_for_one_call_holds_the_same_limits(monkeypatch):
    whole = Run(three_stores(0), store=STORES)
    monkeypatch.setattr(program, "MOST_VARIABLES", 300)
    sifted = Run(three_stores(0), store=STORES)
    assert worst_cut(sifted.release, STORES) < 3
    assert len(sifted.victims) < 1.1 * len(whole.victims)


@pytest.mark.parametrize("seed", range(3))
def test_no_night_stands_out_when_the_items_come_together_late(seed):
    """At first they are seldom together, which leaves the overall lift room."""
    baskets = shop(seed, 9_000, lambda number: 0.1 * (number >= 6_000))
    baskets[:6_000:2] = [
        basket - {"beer"} if "diapers" in basket else basket for basket in baskets[:6_000:2]
    ]
    states, worst_unblended = Run(baskets[:6_000], seed=seed).states, 0
    for end in range(6_500, 9_001, 500):
        run = Run(baskets[:end], states=states, seed=seed)
        states, tonight = run.states, slice(end - 500, end)
        assert all(position >= tonight.start for position, _ in run.victims)
        assert abs(deviation(run.release[tonight], "beer", ["diapers"])) < 3
        worst_unblended = max(
            worst_unblended, deviation(run.unblended[tonight], "beer", ["diapers"])
        )
    assert abs(deviation(run.release[6_000:], "beer", ["diapers"])) < 3 < worst_unblended


@pytest.mark.parametrize("seed", range(3))
def test_companions_do_not_point_at_the_pair(seed):
    baskets = shop_with_companions(seed, 8_000)
    run = Run(baskets, seed=seed)
    assert companion_rank(run.unblended) == 1
    assert companion_rank(run.release) > 10
    assert any(not set(SECRET) <= baskets[position] for position, _ in run.victims)
    assert {item for _, item in run.victims} <= set(SECRET) and all(run.release)


@pytest.mark.parametrize("seed", range(2))
def test_victims_beyond_the_strategys_spare_itemsets_at_the_threshold(seed, monkeypatch):
    baskets, draw = shop_with_companions(seed, 8_000), random.Random(seed)
    alone = [basket for basket in baskets if "beer" in basket and "diapers" not in basket]
    others = [basket for basket in baskets if "beer" not in basket]
    for basket in draw.sample(alone, 120) + draw.sample(others, 2_000):
        basket.add("lime")
    policy = make_policy([SECRET], [Chance()], {"diapers": 0})
    run = Run(baskets, policy, strategy="preserve", seed=seed)
    monkeypatch.setattr(blend, "RESCUES", 0)
    blind = Run(baskets, policy, strategy="preserve", seed=seed)
    left = [support(dict(enumerate(one.release)), ["beer", "lime"]) for one in (blind, run)]
    assert left[0] < 100 <= left[1]
    assert len(run.victims) < 1.05 * len(blind.victims) and companion_rank(run.release) > 10


@pytest.mark.parametrize("seed", [0, 3])
def test_rows_put_back_for_one_pattern_are_not_the_first_to_go_for_the_next(seed, monkeypatch):
    """The first pair moves its victims from diapers to wipes, and no later sweep mends it."""
    monkeypatch.setattr(blend, "SWEEPS", 1)
    baskets, draw = shop_with_companions(seed, 8_000), random.Random(seed)
    for number, basket in enumerate(baskets):
        share = 0.35 if "diapers" in basket else 0.04 * (number >= 2_000)
        if "beer" not in basket and draw.random() < share:
            basket.add("wipes")
    policy = make_policy([["diapers", "wipes"], SECRET], [Chance(), Chance()], {"beer": 0})
    run = Run(baskets, policy, seed=seed)
    assert {item for _, item in run.victims} == {"diapers", "wipes"}
    assert deviation(run.release, "wipes", ["diapers"]) > -1.5


@pytest.mark.parametrize("is_first", [True, False])
def test_a_hole_that_another_pattern_leaves_is_filled_at_the_rare_items_cost(monkeypatch, is_first):
    """To fill it with rows of milk would take thousands, in whichever sweep it shows."""
    repair = blend.Blender._repair
    monkeypatch.setattr(blend.Blender, "_repair", lambda *a, **_: repair(*a, is_first=is_first))
    baskets, draw = shop(0, 8_000, lambda _: 0), random.Random(0)
    for number, basket in enumerate(baskets):
        shares = {"milk": 0.6, "tea": number % 40 == 0, "honey": 0.005 if number % 40 else 0.3}
        basket.update(item for item, share in shares.items() if draw.random() < share)
    run = Run(baskets, make_policy([["milk", "honey"], ["milk", "tea"]], [Chance(), 1], {"tea": 0}))
    before, after = (deviation(one, "honey", ["milk"]) for one in (run.unblended, run.release))
    assert before < -5 and after > -3
    assert len(run.victims) < run.first.deletions + 100


def test_a_protected_item_keeps_its_rows():
    policy = make_policy([SECRET], [Chance()], {"diapers": 0})
    run = Run(shop_with_companions(0, 8_000), policy)
    assert {item for _, item in run.victims} == {"beer"}
    assert companion_rank(run.release) > 10


@pytest.mark.parametrize("seed", range(3))
def test_a_triple_is_no_hole_among_its_pairs_and_no_store_shows_it(seed):
    items = [*SECRET, "wipes"]
    baskets = shop(seed, len(STORES), lambda number: 0.2 * (number % 12 < 3), items)
    for pair in (["beer", "wipes"], ["diapers", "wipes"]):
        for basket in baskets[len(pair[0]) :: 11]:
            basket.update(pair)
    policy = make_policy([items], [Chance()], {"beer": 0, "diapers": 0})
    run = Run(baskets, policy, seed=seed, store=STORES)

    def given_beer(release):
        return deviation([basket for basket in release if "beer" in basket], "wipes", ["diapers"])

    assert given_beer(run.unblended) < -3.5 and given_beer(run.release) > -3
    assert worst_cut(run.release, STORES, "wipes", SECRET) < 3


def test_unrelated_items_are_left_alone():
    baskets = shop(3, 3_000, lambda _: 0)
    assert deviation(baskets, "beer", ["diapers"]) < 0
    assert not Run(baskets).victims


def test_published_rows_stay_and_the_shortfall_is_reported():
    old = Run(three_stores(0)).release  # hidden before the column was released
    baskets = old + three_stores(1)[:600]
    run = Run(baskets, states=published(old), store=STORES + STORES[:600])
    assert all(position >= len(old) for position, _ in run.victims)
    assert [(s.by, s.already_out) for s in run.decision.shortfalls] == [("store", True)]


def test_no_row_is_taken_back_because_of_a_companion():
    """Fewer rows of beer would raise the confidence of the rule, whose occurrences are all out."""
    old = [{"beer", "nuts"}] * 40 + [{"beer", "milk"}] * 60
    baskets = old + shop_with_companions(0, 8_000)
    sensitivity = {"diapers": 0}
    alone = Run(baskets, make_policy([SECRET], [Chance()], sensitivity), published(old))
    beers = [sum("beer" in basket for basket in one) for one in (alone.release, alone.unblended)]
    rule = Rule(Fraction(80, sum(beers)), frozenset(["beer"]))
    policy = make_policy([SECRET, ["beer", "nuts"]], [Chance(), rule], sensitivity)
    run = Run(baskets, policy, published(old))
    assert beers[0] < beers[1] and run.decision.already_out == run.decision.excess == [0, 0]
    assert [shortfall.by for shortfall in run.decision.shortfalls] == ["its companions"]
