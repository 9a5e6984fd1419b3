import json

import pytest

import pgveil
from pgveil import InputError
from support.jobs import PAPER


@pytest.fixture
def job(job):
    job.set(mining={"min_support": 2}).run()
    return job


def supports(mined):
    return {"".join(found.items): found.support for found in mined.findings.itemsets}


def test_the_example_has_the_papers_metrics(job):
    found = json.loads(job.command("audit", "--json", "--html", job.folder / "audit.html").stdout)
    assert (found["hiding_failure"], found["artifactual_patterns"]) == (0, 0)
    assert (found["sanitization_rate"], found["dissimilarity"]) == (5 / 7, 5 / 22)
    assert (found["lost_itemsets"], found["misses_cost"]) == (7, 7 / 16)
    assert "released.shop" in (job.folder / "audit.html").read_text()


def test_an_edited_release_fails_its_audit(job):
    job.edit("INSERT INTO released.shop VALUES (1, 'C'), (8, 'Z'), (9, 'Z')")
    audited = job.command("audit", "--json")
    found = json.loads(audited.stdout)
    assert (audited.returncode, found["hiding_failure"], found["invented_rows"]) == (3, 0.5, 2)
    assert found["artifactual_patterns"] > 0


def test_a_newer_file_does_not_change_the_audit(job):
    job.baskets([*PAPER, "A B"])
    assert pgveil.audit(job.path).findings.deletions == 5


def test_a_plan_on_newer_data_does_not_change_the_audit(job):
    before = pgveil.audit(job.path)
    job.baskets([*PAPER, "A B", "A C"]).plan()
    assert pgveil.audit(job.path) == before
    job.edit("INSERT INTO released.shop VALUES (1, 'C')")
    edited = pgveil.audit(job.path)
    assert edited.findings.verdict == "failed"


def test_mining_the_source_and_the_release(job):
    assert supports(pgveil.mine(job.path, min_support="50%", min_length=2, containing=["C"])) == {
        "CD": 4,
        "AC": 3,
        "BC": 3,
        "CE": 3,
    }
    assert supports(pgveil.mine(job.path, released=True, min_support=3, min_length=2)) == {"AE": 3}


def test_mining_an_edited_basket_file_does_not_disturb_the_ledger(job):
    before = job.release()
    assert supports(pgveil.mine(job.baskets(["X Y", "X Z"]).path)) == {"X": 2}
    assert job.baskets(PAPER).run().inserted == 0
    assert job.release() == before


@pytest.mark.parametrize("support", [0, "0%", "101%", "0.05", "-1"])
def test_an_impossible_support_is_refused(job, support):
    with pytest.raises(InputError, match="least support"):
        pgveil.mine(job.path, min_support=support)


def test_the_victims_of_a_removed_pattern_are_not_in_the_sanitization_rate(job):
    job.baskets([*PAPER, *["X Y"] * 50]).hide("AC", "CD", "XY", sensitivity={"A": 0}).run()
    summary = job.hide("AC", "CD", sensitivity={"A": 0}).approved()
    assert (summary.deletions, summary.sanitization_rate) == (55, 5 / 7)
    assert pgveil.audit(job.path).findings.sanitization_rate == 5 / 7


def test_a_variant_in_newer_data_stops_a_plan_and_not_the_audit(job):
    with pytest.raises(InputError, match="variants"):
        job.baskets([*PAPER, "a C"]).plan()
    assert pgveil.audit(job.path).findings.passed
