"""Groups in the planner, against a search of every set of rows."""

import random
from fractions import Fraction
from itertools import combinations, product

import pytest

from pgveil.hiding.chance.settle import settle
from pgveil.hiding.planner.decide import decide
from pgveil.hiding.strategies.fewest import optimum
from pgveil.hiding.strategies.registry import STRATEGIES
from pgveil.policy import Chance
from support.brute_force import frequent, subsets
from support.planner_inputs import make_case, make_chance, make_policy, without

ITEMS = "abcdefg"


def holds(basket, pattern, groups):
    return all(not basket.isdisjoint(groups[name]) for name in pattern)


def support(baskets, pattern, groups):
    return sum(holds(basket, pattern, groups) for basket in baskets)


class Shop:
    def __init__(self, seed, baskets=6, sensitivities=(1, 1, 2, Fraction(1, 3))):
        draw = random.Random(seed)
        self.groups = {name: set(draw.sample(ITEMS, draw.randint(1, 3))) for name in "WXYZ"}
        self.baskets = [set(draw.sample(ITEMS, draw.randint(2, 6))) for _ in range(baskets)]
        self.patterns = draw.sample(sorted(combinations("WXYZ", 2)), draw.randint(1, 3))
        self.below = [draw.randint(1, 3) for _ in self.patterns]
        self.sensitivity = {item: Fraction(draw.choice(sensitivities)) for item in ITEMS}

    def victims(self, strategy, min_support=2):
        policy, options = make_policy(self.patterns, self.below), vars(self)
        given = {key: options[key] for key in ("groups", "sensitivity")}
        case = make_case(self.baskets, policy, min_support=min_support, **given)
        self.decision = decide(case.inputs, strategy)
        return case.rows(self.decision, self.baskets)

    def weight(self, items):
        return sum(1 / self.sensitivity[item] for item in items)

    def supports(self, baskets):
        return [support(baskets, pattern, self.groups) for pattern in self.patterns]

    def least_weight(self):
        """Over every subset of each basket, whatever its groups."""
        best = {(0,) * len(self.patterns): 0}
        for basket in self.baskets:
            options = {}
            for gone in sorted([frozenset(), *subsets(basket)], key=self.weight):
                options.setdefault(tuple(self.supports([basket - gone])), self.weight(gone))
            sums = (
                (before + weight, tuple(map(sum, zip(seen, added, strict=True))))
                for (seen, before), (added, weight) in product(best.items(), options.items())
            )
            best = {seen: weight for weight, seen in sorted(sums, reverse=True)}
        return min(
            w for seen, w in best.items() if all(map(int.__lt__, seen, self.below, strict=True))
        )

    def lost(self, victims):
        after = frequent(without(self.baskets, victims), 2)
        return sum(
            items not in after and not any(self.supports([items]))
            for items in frequent(self.baskets, 2)
        )


@pytest.mark.parametrize("options", [optimum.MAX_OPTIONS, 0])
def test_fewest_equals_brute_force(monkeypatch, options):
    monkeypatch.setattr(optimum, "MAX_OPTIONS", options)
    for seed in range(80):
        shop = Shop(seed)
        victims = shop.victims("fewest")
        assert shop.weight(item for _, item in victims) == shop.least_weight(), seed
        assert shop.decision.proven


@pytest.mark.parametrize(
    "strategy", [pytest.param(s, marks=[pytest.mark.slow] * (s == "preserve")) for s in STRATEGIES]
)
def test_every_strategy_meets_the_targets_and_counts_what_it_deletes(strategy):
    for seed in range(40):
        shop = Shop(seed, baskets=10, sensitivities=(0, 1, 1, 1, 2))
        victims = shop.victims(strategy)
        supports = shop.supports(without(shop.baskets, victims))
        assert all(map(int.__lt__, supports, shop.below, strict=True))
        assert (shop.decision.supports, shop.decision.deletions) == (supports, len(victims))


def test_a_protected_member_goes_only_where_nothing_else_can():
    for seed in range(60):
        shop = Shop(seed, baskets=10, sensitivities=(0, 1, 1))
        shop.below = [1] * len(shop.patterns)
        for position, item in shop.victims("scs"):
            basket = shop.baskets[position]
            protected = {one for one in basket if not shop.sensitivity[one]}
            assert shop.sensitivity[item] or any(shop.supports([protected]))


@pytest.mark.slow
def test_preserve_weighs_the_itemsets_of_all_members():
    harms = []
    for seed in range(25):
        shop = Shop(seed, baskets=14)
        harms.append([shop.lost(shop.victims(strategy)) for strategy in ("preserve", "scs")])
    assert all(ours <= theirs for ours, theirs in harms)
    assert sum(ours for ours, _ in harms) < 0.8 * sum(theirs for _, theirs in harms)


@pytest.mark.parametrize("seed", range(3))
def test_chance_holds_for_groups_in_every_store(seed):
    draw = random.Random(seed)
    groups = {name: {f"{name}{n}" for n in range(8)} for name in ("beer", "diapers", "crisps")}
    groups["own"] = {"beer0", "crisps0", "diapers0", "milk"}
    stores = [number % 6 for number in range(6_000)]
    baskets = []
    for store in stores:
        basket = {f"other{draw.randrange(30)}", *["milk"] * (draw.random() < 0.2)}
        has_diapers = draw.random() < 0.2
        chances = {"diapers": has_diapers, "crisps": 0.2}
        chances["beer"] = 0.7 if has_diapers and store < 2 else 0.15
        for name in (name for name, chance in chances.items() if draw.random() < chance):
            basket |= set(draw.sample(sorted(groups[name]), draw.randint(1, 2)))
        baskets.append(basket)
    patterns = [("beer", "diapers"), ("own", "crisps")]
    policy = make_policy(patterns, [Chance()] * 2)
    case = make_case(baskets, policy, groups=groups, sensitivity={"beer1": 0, "diapers1": 1})
    chance = make_chance(case, baskets, columns={"store": list(map(str, stores))})
    decision = settle(case.inputs, chance, decide(case.inputs, "scs"))
    victims = case.rows(decision, baskets)
    assert decision.deletions == len(victims)
    assert "beer1" not in {item for _, item in victims}
    release = without(baskets, victims)

    def excess(part, pattern):
        one, other = (support(part, [name], groups) / len(part) for name in pattern)
        expected = one * other * len(part)
        return (support(part, pattern, groups) - expected) / (
            expected * (1 - one) * (1 - other)
        ) ** 0.5

    assert all(release)
    assert excess(baskets[::6], patterns[0]) > 10
    for pattern in patterns:
        assert excess(release, pattern) <= 0
        assert all(abs(excess(release[store::6], pattern)) < 3 for store in range(6))
