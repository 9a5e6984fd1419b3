"""The pages of `plan` and `audit`, from a real database."""

import html
import re

import pytest

import pgveil
from support.jobs import LINES

COLUMNS = ["qty", "unit_price", "store_id", "placed"]


@pytest.fixture
def job(job):
    """Of 100 orders, all hold milk, 40 diapers, and 10 of those beer."""
    job.database.query(
        "CREATE TABLE lines AS SELECT id, item, qty, unit_price, id / 10 AS store_id, "
        "date '2030-01-01' + id AS placed FROM generate_series(0, 99) AS id JOIN "
        "(VALUES ('milk', 1, 1.25, 100), ('diapers', 2, 9.50, 40), ('beer', 6, 0.80, 10)) "
        "AS products (item, qty, unit_price, orders) ON id < orders"
    )
    job.hide(["beer", "diapers"], sensitivity={"beer": 0})
    return job.set(source=LINES, release={"columns": COLUMNS})


def page(job, command, **options):
    """The text of each section."""
    path = job.folder / "page.html"
    command(job.path, html=path, **options)
    text = path.read_text("utf-8").replace("<header>", '<section id="header">')
    parts = re.split(r'<section id="(\w+)"[^>]*>', text)
    plain = (" ".join(html.unescape(re.sub(r"<.*?>", "", part)).split()) for part in parts[2::2])
    return dict(zip(parts[1::2], plain, strict=True))


def test_the_summary_adds_up_only_quantities(job):
    (victim,) = job.plan().victims
    assert victim.sums == {"qty": "20", "qty x unit_price": "190.00"}


def test_a_price_may_be_of_the_type_money(job):
    job.database.query("ALTER TABLE lines ALTER unit_price TYPE money")
    assert job.plan().victims[0].sums["qty x unit_price"] == "190.00"


def test_the_plan_shows_what_the_audit_will_and_publishes_nothing(job):
    reader = job.database.role()
    job.set(release={"columns": COLUMNS, "grant": [reader.name]})
    planned = page(job, pgveil.plan)
    assert job.database.query("SELECT to_regclass('released.shop')") == [(None,)]
    assert "Nothing has gone out yet" in planned["header"]
    assert planned["headline"].startswith("25% of diapers lines would be withheld")
    assert "20units withheld 8.33% of 240" in planned["headline"]
    assert "190.00in money withheld 20.4% of 933.00" in planned["headline"]
    for fact in (reader.name, "140 lines", "id, item, qty, unit_price", "2030-01-01 to 2030-04-10"):
        assert fact in planned["facts"]

    job.run()
    audited = page(job, pgveil.audit)
    assert audited["headline"] == planned["headline"].replace("would be", "are").replace(
        "would", "will"
    )
    assert audited["facts"] == planned["facts"].replace("would get", "gets")
    assert audited["patterns"] == planned["patterns"]


def test_a_later_plan_counts_old_victims_and_shows_a_new_column_as_a_hold(job):
    job.set(release={"columns": ["qty"]}).run()
    friend, before = job.database.role(), job.rows()
    job.database.query(
        f"GRANT SELECT ON released.shop TO {friend.name};"
        "INSERT INTO lines SELECT 100, item, qty, unit_price, 1, '2031-01-01' "
        "FROM lines WHERE id = 0"
    )
    job.set(release={"columns": COLUMNS})
    planned = page(job, pgveil.plan)

    assert "Nothing new has gone out yet" in planned["header"]
    assert 'the column "placed"' in planned["verdict"]
    assert f"--approve {job.held().approval}" in planned["verdict"]
    assert "11 of 41" in planned["headline"]
    assert friend.name in planned["facts"]
    assert "to 2031-01-01" in planned["facts"]
    assert job.rows() == before


def test_newer_orders_do_not_count_as_withheld_in_the_audit(job):
    job.run()
    before = page(job, pgveil.audit)
    job.database.query("INSERT INTO lines SELECT id + 100, item, qty, unit_price FROM lines")
    job.plan()
    assert "10 of 40" in before["headline"]
    assert "10 of 40" in page(job, pgveil.audit)["headline"]


def test_victims_that_have_since_left_the_source_still_count_in_the_audit(job):
    job.run()
    job.database.query("DELETE FROM lines WHERE id < 5")
    job.plan()
    assert "10 of 40" in page(job, pgveil.audit)["headline"]


def test_the_audit_lists_the_views_columns_after_a_plan_with_others(job):
    job.run()
    job.set(release={"columns": ["qty"]}).plan()
    audited = page(job, pgveil.audit)
    assert "10 of 40" in audited["headline"]
    assert "qty, unit_price, store_id, placed" in audited["facts"]


def test_the_audit_lists_a_column_that_someone_added_to_the_view(job):
    job.set(release=None).run()
    job.database.query(
        "CREATE OR REPLACE VIEW released.shop AS "
        f"SELECT key_1 AS id, item, 7 AS margin FROM {job.private('release')}"
    )
    assert "id, item, margin" in page(job, pgveil.audit)["facts"]


def test_a_plan_with_other_settings_is_called_a_trial(job):
    assert "a trial, with --below 5." in page(job, pgveil.plan, below=5)["verdict"]


def test_a_value_that_is_no_number_makes_its_sum_unknown(job):
    text = "id,item,qty\n1,beer,1\n1,diapers,two\n2,diapers,3\n"
    job.file("lines.csv", text, transaction="id", item="item").set(release={"columns": ["qty"]})
    assert "unknownunits withheld" in page(job, pgveil.plan)["headline"]


def test_plain_baskets_have_lines_but_no_units_or_dates(job):
    job.baskets(["beer diapers", "diapers milk"]).set(release=None)
    done = job.command("plan", "--html", job.folder / "plan.html")
    assert "keep it confidential" in done.stderr
    planned = page(job, pgveil.plan)
    assert planned["headline"].startswith("50% of diapers lines")
    assert "Units and money are not known" in planned["deletions"]
    assert "No database role" in planned["facts"]


def test_the_page_never_replaces_the_job(job):
    with pytest.raises(pgveil.InputError, match="The job reads"):
        job.plan(html=job.path)
