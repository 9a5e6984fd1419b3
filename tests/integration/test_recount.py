import re
from collections import Counter
from dataclasses import replace

import pytest

from pgveil import GuaranteeError
from pgveil.dataset import lookups
from pgveil.hiding.planner import decide as planner
from pgveil.hiding.strategies.registry import STRATEGIES, Strategy
from pgveil.hiding.victims import Victims
from pgveil.operations import planning
from support.jobs import PAPER

TOGETHER = ["A B"] * 6 + ["A X"] * 2 + ["X Y"] * 8


@pytest.fixture
def keep_victims(monkeypatch):
    """Make the planner report success with only its first few victims."""

    def cut(count):
        def decide(situation, strategy):
            whole = planner.decide(situation, strategy)
            kept = slice(count)
            return replace(whole, transactions=whole.transactions[kept], items=whole.items[kept])

        monkeypatch.setattr(planning, "decide", decide)

    return cut


def test_a_strategy_that_deletes_nothing_publishes_nothing(job, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "scs", Strategy(lambda problem: Victims.of()))
    with pytest.raises(GuaranteeError, match=r"hide.patterns\[0\] \(support 3\)"):
        job.run()
    assert job.database.query("SELECT to_regclass('released.shop')") == [(None,)]


def test_one_missed_victim_stops_a_routine_run(job, keep_victims):
    job.run()
    before = job.rows()
    job.baskets([*PAPER, "C D", "C D"])
    keep_victims(-1)
    with pytest.raises(GuaranteeError, match=r"\(support 1\)"):
        job.run()
    assert job.rows() == before
    assert job.outcomes() == ["published", "failed"]


def test_published_rows_are_recounted_too(job, keep_victims):
    job.approved()
    keep_victims(0)
    with pytest.raises(GuaranteeError, match=r"hide.patterns\[2\] \(support 2\)"):
        job.hide("AC", "CD", "BE").approved()


@pytest.mark.parametrize(
    ("hide", "enough"),
    [
        ({"patterns": [["A", "B"]], "below": 3}, 4),
        ({"patterns": [["A", "B"]], "below": "25%"}, 3),
        ({"rules": [{"if": ["A"], "then": ["B"], "confidence_below": "50%"}]}, 3),
    ],
)
def test_the_recount_is_exact_at_the_boundary(job, keep_victims, hide, enough):
    job.baskets(TOGETHER).set(hide=hide)
    keep_victims(enough - 1)
    with pytest.raises(GuaranteeError):
        job.run()
    keep_victims(enough)
    assert job.run().deletions == enough


def test_the_recount_knows_chance(job, keep_victims):
    job.baskets(TOGETHER).hide("AB", below="chance")
    keep_victims(1)
    with pytest.raises(GuaranteeError):
        job.run()


def test_a_lift_of_exactly_one_is_left_alone(job):
    summary = job.baskets(["A B", "A X", "B X", "X Y"]).hide("AB", below="chance").run()
    assert (summary.deletions, summary.patterns[0].left_alone) == (0, True)


def test_repeated_lines_count_once(job):
    job.file("o.csv", "id,sku,n\n1,A,1\n1,A,2\n1,B,1\n2,C,1\n", transaction="id", item="sku")
    summary = job.hide("AB", below=2).set(release={"columns": ["n"]}).run()
    assert (summary.deletions, summary.patterns[0].support_after) == (0, 1)


@pytest.mark.parametrize(
    "sabotage",
    [
        "DELETE FROM {itemsets} WHERE pattern = 1",
        "UPDATE {itemsets} SET anchor = -1 WHERE pattern = 1",
        "UPDATE {itemsets} SET items = items || 0 WHERE pattern = 1",
        "UPDATE {restrictive} SET is_anchor = false",
        "DELETE FROM {restrictive} WHERE item = 2",
    ],
)
def test_lookups_that_miss_a_pattern_do_not_blind_the_recount(job, monkeypatch, sabotage):
    install = lookups.install

    def install_wrongly(items, counts):
        install(items, counts)
        statement = re.sub("{(.*?)}", lambda f: items.dataset.field(f[1]).as_string(), sabotage)
        items.dataset.connection.execute(statement)

    monkeypatch.setattr(lookups, "install", install_wrongly)
    with pytest.raises(GuaranteeError, match=r"hide.patterns\[1\] \(support [1-4]\)"):
        job.approved()


def test_wrong_counts_for_the_planner_do_not_blind_the_recount(job, monkeypatch):
    monkeypatch.setattr(lookups, "count", lambda *_: Counter({(0,): 16, (1,): 16}))
    with pytest.raises(GuaranteeError):
        job.baskets(TOGETHER).hide("AB", below="chance").run()
