"""The audit's searches on what a view shows, and on a release that is only planned."""

import json

import numpy as np
import pytest

import pgveil
from pgveil.operations import planning
from pgveil.operations.judging import Judge
from support.jobs import LINES, SECRET, shoppers
from support.shops import NAMES, STORES, related, searches, thinned, unrelated


def sell(job, sales):
    """The source is a release made by hand, so the job's count leaves it as it is."""
    lines = (
        f"{key},{NAMES[item]},{STORES[key]},2026-{1 + key // 2_000:02}-01,{1 + item % 3}\n"
        for key, item in zip(*np.nonzero(sales), strict=True)
    )
    text = "id,item,store,placed,quantity\n" + "".join(lines)
    job.file("lines.csv", text, transaction="id", item="item").hide(SECRET, below=10_000)
    return job.set(release={"columns": ["store", "placed", "quantity"]})


def test_a_released_store_exposes_the_pair(job):
    release = thinned(related(unrelated(), STORES < 3, 0.9))
    sell(job, release).run()

    audited = job.command("audit", "--json")
    found = json.loads(audited.stdout)
    (pattern,) = found["patterns"]
    assert (audited.returncode, found["passed"], found["verdict"]) == (0, True, "exposed")
    assert [sign["search"] for sign in pattern["signs"]] == ["cut"]
    stores = {c["value"]: c["observed"] for c in pattern["cuts"] if c["dimension"] == "store"}
    assert stores == {str(s): release[s == STORES, :2].all(axis=1).sum() for s in range(12)}
    assert "placed, by month" in {cut["dimension"] for cut in pattern["cuts"]}
    shown = job.command("audit").stdout
    assert "Verdict: exposed" in shown
    assert "groups the transactions by store" in shown
    assert "What to change" in shown


def test_unrelated_items_are_hidden(job):
    sell(job, unrelated()).run()
    assert pgveil.audit(job.path).findings.verdict == "hidden"


@pytest.fixture
def planned(monkeypatch):
    """The audit of each run's rows, taken before they are published."""
    audits, adopt = [], planning.Planning.adopt

    def adopting(self, decision, summary):
        codes, dataset = adopt(self, decision, summary), self.items.dataset
        rows = dataset.compose("facts.planned")
        judge = Judge.of(self.items, None, 0, has_ledger=True)
        audits.append(judge.whole(self.views[0], rows, []))
        return codes

    monkeypatch.setattr(planning.Planning, "adopt", adopting)
    return audits


def test_a_count_stops_dead_on_the_second_night_as_planned(job, planned):
    baskets = {}
    for night in range(3):
        baskets |= shoppers(night, range(night, 1_800, 3))  # the keys say nothing of the night
        job.table(baskets).hide(SECRET, below=150, sensitivity={"beer": 0}).run()
        assert pgveil.audit(job.path).findings == planned[-1]
    job.database.query(f"VACUUM FREEZE {job.private('release')}")
    pattern = pgveil.audit(job.path).findings.patterns[0]
    nights = {cut.value: cut.observed for cut in pattern.cuts if cut.dimension == "night"}
    assert nights["night 1 of 3"] == 149


@pytest.mark.parametrize("column", ["line_no", "total", "quantity"])
def test_a_line_number_or_a_total_exposes_the_pair(job, planned, column):
    job.table(shoppers(1, range(300))).database.query("""
        CREATE TABLE sold AS
        SELECT *, row_number() OVER (PARTITION BY id ORDER BY item) AS line_no,
               sum(quantity) OVER (PARTITION BY id) AS total
        FROM (SELECT *, 1 + abs(hashtext(id || item)) % 9 AS quantity FROM lines) AS l
    """)
    job.set(source=LINES | {"table": "sold"}, release={"columns": sorted({"quantity", column})})
    job.hide(SECRET, below="chance").run()
    found = pgveil.audit(job.path).findings
    assert found == planned[-1]
    assert ("column" in searches(found)) == (column != "quantity")


def test_a_part_of_the_key_links_returns_to_purchases(job):
    job.database.query("""
        CREATE TABLE lines AS
        SELECT card, visit, item, CASE visit WHEN 1 THEN 2 ELSE -1 END AS quantity
        FROM generate_series(1, 200) AS card, generate_series(1, 2) AS visit,
             unnest(ARRAY['beer', 'diapers', 'milk']) AS item
        WHERE (item <> 'diapers' OR card <= 100 AND visit = 1) AND (visit = 1 OR card % 10 = 0)
    """)
    job.set(source=LINES | {"transaction": ["card", "visit"]}, release={"columns": ["quantity"]})
    job.hide(SECRET, sensitivity={"diapers": 0}).run()
    found = pgveil.audit(job.path).findings
    sign = found.patterns[0].signs[searches(found).index("returns")]
    assert "Of 20 who returned beer, 10 never bought it" in sign.sentence


@pytest.mark.parametrize("columns", [[], ["id2"]], ids=["changed rows", "loaded anew"])
def test_newer_data_does_not_change_the_audit(job, columns):
    job.table(shoppers(1, range(300))).hide(SECRET).set(mining={"min_support": 10}).run()
    baskets = {key: items for key, items in shoppers(1, range(300)).items() if key >= 20}
    job.table(baskets).run()
    before = pgveil.audit(job.path)

    newer = {key: items for key, items in baskets.items() if key >= 40}
    job.table(newer | shoppers(2, range(280, 350)))
    job.database.query("ALTER TABLE lines ADD id2 integer")
    pgveil.mine(job.set(release={"columns": columns}).path)

    assert pgveil.audit(job.path) == before
