from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from pgveil import limits
from pgveil.errors import InputError
from pgveil.mining.baskets import Baskets
from pgveil.mining.miner import TooManyItemsetsError
from pgveil.mining.query import FoundItemset, FoundRule, Query, mine
from pgveil.mining.roll_up import UNNAMED
from support import brute_force


def mined(baskets, query):
    return mine(*brute_force.as_arrays(baskets), query)


def random_case(seed):
    random = Random(seed)
    baskets = [set(map(str, basket)) for basket in brute_force.random_baskets(random)[:150]]
    min_length = random.choice([1, 1, 2])
    return baskets, Query(
        min_support=random.randint(1, 3),
        kind=random.choice(["all", "closed", "maximal"]),
        min_confidence=Fraction(random.randint(0, 6), 6),
        min_lift=random.choice([None, Fraction(1), Fraction(3, 2)]),
        containing=tuple(sorted(max(baskets, key=len))[: random.choice([0, 0, 1, 2])]),
        min_length=min_length,
        max_length=random.choice([None, None, min_length, 3]),
        top=random.choice([None, None, 5]),
    )


def wanted(supports, query):
    def has_kind(items):
        above = [support for other, support in supports.items() if items < other]
        return {"all": True, "closed": supports[items] not in above, "maximal": not above}

    return {
        items
        for items in supports
        if query.min_length <= len(items) <= (query.max_length or 99)
        and items >= set(query.containing)
        and has_kind(items)[query.kind]
    }


def spelled(items):
    return tuple(sorted(items))


@pytest.mark.parametrize("seed", range(60))
def test_itemsets_agree_with_brute_force(seed):
    baskets, query = random_case(seed)
    supports = brute_force.frequent(baskets, query.min_support)
    expected = [FoundItemset(spelled(items), supports[items]) for items in wanted(supports, query)]
    expected.sort(key=lambda found: (-found.support, len(found.items), found.items))

    findings = mined(baskets, query)

    assert (findings.itemsets, findings.total) == (expected[: query.top], len(expected))


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_the_search_for_closed_itemsets_agrees_with_filtering(monkeypatch, seed, kind):
    def refuse(_, min_support, __):
        raise TooManyItemsetsError(min_support)

    baskets, query = random_case(seed)
    expected = mined(baskets, replace(query, kind=kind))
    monkeypatch.setattr("pgveil.mining.query.frequent_itemsets", refuse)
    assert mined(baskets, replace(query, kind=kind)) == expected


@pytest.mark.parametrize("size", [28, limits.BASKET_SIZE])
@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_one_large_basket_is_one_itemset(size, kind):
    names = [f"{number:06}" for number in range(size)]
    findings = mine(Baskets.of([range(size)], size), names, Query(1, kind))
    assert findings.itemsets == [FoundItemset(tuple(names), 1)]


def test_closed_itemsets_may_be_too_many_where_maximal_ones_are_few():
    items = {str(number) for number in range(40)}
    baskets = [items - {item} for item in items]
    assert mined(baskets, Query(1, "maximal")).total == 40
    with pytest.raises(TooManyItemsetsError):
        mined(baskets, Query(1, "closed"))


@pytest.mark.parametrize("seed", range(60))
def test_rules_agree_with_brute_force(seed):
    baskets, query = random_case(seed)
    supports = brute_force.frequent(baskets, query.min_support)
    unions, transactions = wanted(supports, query), sum(map(bool, baskets))
    expected = []
    for left, right in brute_force.rules(supports, query.min_confidence):
        support = supports[left | right]
        lift = Fraction(support * transactions, supports[left] * supports[right])
        if left | right in unions and lift >= (query.min_lift or 0):
            figures = support, support / supports[left], float(lift)
            expected.append(FoundRule(spelled(left), spelled(right), *figures))
    expected.sort(key=lambda rule: (len(rule.consequent), rule.consequent))
    expected.sort(key=lambda r: (-r.confidence, -r.support, len(r.antecedent), r.antecedent))

    findings = mined(baskets, replace(query, rules=True))

    assert (findings.rules, findings.total) == (expected[: query.top], len(expected))


@pytest.mark.parametrize(("excess", "holds"), [(0, True), (Fraction(1, 10**30), False)])
def test_a_confidence_of_28_percent_is_7_of_25(excess, holds):
    query = Query(1, rules=True, min_confidence=Fraction(28, 100) + excess)
    rules = mined([["a", "b"]] * 7 + [["a"]] * 18, query).rules
    assert (("a",) in [rule.antecedent for rule in rules]) == holds


def test_too_many_rules_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MINED_RULES", 12)
    assert mined(["abc"], Query(1, rules=True)).total == 12
    with pytest.raises(InputError, match=r"More than 12 rules.*higher"):
        mined(["abcd"], Query(1, rules=True))


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@pytest.mark.parametrize("rules", [False, True])
def test_no_data_gives_no_findings(kind, rules):
    findings = mined([], Query(1, kind, rules, min_lift=Fraction(1), top=3))
    assert (findings.total, findings.itemsets, findings.rules) == (0, [], [])


def test_an_unknown_item_is_named_only_on_request():
    with pytest.raises(InputError) as caught:
        mined([["beer"]], Query(1, containing=("bear",)))
    assert 'Did you mean "beer"?' in caught.value.named
    assert "bear" not in str(caught.value)


@pytest.mark.parametrize(
    "options",
    [
        {"top": 0},
        {"max_length": 0},
        {"min_length": 3, "max_length": 2},
        {"min_confidence": Fraction(101, 100)},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        Query(1, **options)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_unnamed_items_count_for_the_transactions_alone(kind):
    found = mined([{"beer", "crisps", UNNAMED}] * 3 + [{UNNAMED}], Query(3, kind))
    assert FoundItemset(("beer", "crisps"), 3) in found.itemsets
    assert not any(UNNAMED in one.items for one in found.itemsets)
    assert found.transactions == 4
