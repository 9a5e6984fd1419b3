from fractions import Fraction

import pytest

from pgveil import InputError, limits
from pgveil.job.file import read_job
from pgveil.patterns.named_policy import read_policy
from pgveil.policy import Chance, Confidence, Count, Share

HEAD = 'name = "shop"\n[source]\nfile = "a.dat"\n[hide]\n'
PAIR = 'patterns = [["a", "b"]]\n'


@pytest.fixture
def read(tmp_path):
    def read(text, head=HEAD):
        (tmp_path / "job.toml").write_text(head + text, encoding="utf-8")
        return read_policy(read_job(tmp_path / "job.toml")).policy

    return read


@pytest.mark.parametrize(
    ("below", "target"),
    [("40", Count(40)), ('"0.1%"', Share(Fraction(1, 1000))), ('"chance"', Chance())],
)
def test_the_forms_of_below(read, below, target):
    assert read(f"below = {below}\n{PAIR}").patterns[0].targets == (target,)


def test_items_are_text_in_the_round_robins_order(read):
    policy = read('below = 1\npatterns = [["b", 10, "B", 7, "007", "7", "é"]]')
    assert policy.items == ("007", "7", "10", "B", "b", "é")


def test_a_rule_is_hidden_through_the_union_of_its_sides(read):
    policy = read(
        'below = 5\nrules = [{if = ["b"], then = ["a"], confidence_below = "30%"},'
        '{if = ["a"], then = ["b"]}]\n[sensitivity]\na = 0.1\nb = true'
    )
    (pattern,) = policy.patterns
    assert pattern.targets == (Confidence(Fraction(3, 10), (1,)), Count(5))
    assert policy.sensitivities == (Fraction(1, 10), 1)


def test_a_job_saved_by_notepad(read):
    assert read(f"below = 1\r\n{PAIR}", "\ufeff" + HEAD.replace("\n", "\r\n")).items == ("a", "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIR, "hide.below is required"),
        (f"below = 0.05\n{PAIR}", r'"5%" or "0.05%"'),
        (f"below = 0\n{PAIR}", "at least 1"),
        (f"below = true\n{PAIR}", 'must be "chance", a count'),
        (f'below = "101%"\n{PAIR}', "at most 100%"),
        (f"belwo = 1\n{PAIR}", 'unknown key hide.belwo. Did you mean "below"'),
        (f"below = 1\nmin_support = 2\n{PAIR}", r"belongs in \[mining\]"),
        (f'below = 1\nstrategy = "best"\n{PAIR}', "hide.strategy must be 'scs'"),
        (f'below = 1\nstrategy = "preserve"\n{PAIR}', "min_support"),
        ("below = 1", "nothing to hide"),
        ('below = 1\npatterns = ["a", "b"]', r"hide.patterns\[0\] must be a list of items"),
        ("below = 1\npatterns = [[]]", "too few items"),
        ("below = 1\npatterns = [[1.5]]", r"hide.patterns\[0\]\[0\] must be text"),
        ('below = 1\npatterns = [{item = ["a"]}]', 'Did you mean "items"'),
        ('below = "chance"\npatterns = [["a"]]', "has one item"),
        ('rules = [{if = ["a"], then = ["a"], confidence_below = "5%"}]', "Correct the rule"),
        ('rules = [{if = ["a"], then = ["b"], confidence_below = 0.3}]', "must be a percentage"),
        (f"below = 1\n{PAIR}[sensitivity]\na = -1", r"each value in \[sensitivity\]"),
        (f"below = 1\n{PAIR}[sensitivity]\na = nan", r"each value in \[sensitivity\]"),
        (f"below = 1\npatterns = [{list(range(limits.PATTERN_LENGTH + 1))}]", "limit of 100"),
        (f'below = 1\npatterns = [["{"x" * (limits.ITEM_LENGTH + 1)}"]]', "limit of 500"),
    ],
    ids=lambda text: text[:40],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_too_many_patterns_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_COUNT", 2)
    with pytest.raises(InputError, match="3 patterns; the limit is 2"):
        read("below = 1\npatterns = [[1], [2], [3]]")


def test_an_unknown_key_that_may_be_an_item_stays_out_of_logs(read):
    with pytest.raises(InputError, match="an unknown key in hide") as refusal:
        read(f"below = 1\n{PAIR}beer = 0")
    assert "beer" not in str(refusal.value)
    assert "hide.beer" in refusal.value.named
