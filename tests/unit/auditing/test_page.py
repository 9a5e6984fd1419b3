import os
import shutil
import stat
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from playwright.sync_api import sync_playwright

from pgveil.auditing.cut_plot import NAMED
from pgveil.auditing.facts import DateSpan, Facts, Recipient, Undercount, Withheld
from pgveil.auditing.findings import CutAudit, Sign
from pgveil.auditing.page import PATTERNS_SHOWN, Planned, Published, write_page
from pgveil.errors import Hold
from support.audits import audit_of

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = next(found, None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


NOW = datetime(2030, 1, 2, 3, 4, tzinfo=UTC)


def shortfall(*figures):
    return Undercount(*(Withheld(Decimal(part), Decimal(whole)) for part, whole in figures))


COLUMNS = "order_id", "product", "quantity", "price", "placed"
SUPPLIER = Recipient("released.supplier", ("supplier_ro",), COLUMNS, {}, ())
FACTS = Facts(
    recipients=(SUPPLIER,),
    groups={},
    dates=(DateSpan("placed", "2029-01-01", "2029-12-31"),),
    units_from="quantity",
    money_from="quantity x price",
    released_lines=9_953,
    total=shortfall((47, 10_000), (90, 20_000), ("1234.5", 100_000)),
    products={
        "diapers": shortfall((43, 100), (80, 200), (1200, 3000)),
        "beer": shortfall((4, 400), (10, 900), ("34.5", 3000)),
    },
)


def write(audit, path, facts=FACTS, occasion=None, job="supplier"):
    write_page(audit, facts, occasion or Published(job, NOW, run_seconds=1.5), path)


@pytest.fixture
def show(browser, tmp_path):
    """Open an audit's page, which must ask for nothing but itself."""
    path, requests = tmp_path / "audit.html", []
    page = browser.new_page(offline=True, bypass_csp=True)  # the markup must be safe on its own
    page.on("request", lambda request: requests.append(request.url))

    def show(audit, **options):
        write(audit, path, **options)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert requests == [path.as_uri()]


def holed(first="beer", second="diapers", min_support=20):
    source = [[first, second, "milk"]] * 200 + [["milk"]] * 200
    release = [[first, "milk"], [second]] * 100 + [["milk"]] * 200
    return audit_of(source, release, [[first, second]], min_support=min_support)


def with_findings(audit, *, signs=(), cuts=()):
    pattern = replace(audit.patterns[0], signs=tuple(signs), cuts=tuple(cuts))
    return replace(audit, verdict="exposed" if signs else "hidden", patterns=(pattern,))


def cut(value, deviations, dimension="store"):
    return CutAudit(dimension, value, 100 + 10 * deviations, 100.0, deviations, abs(deviations) > 4)


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def test_the_verdict_comes_first_and_the_signature_last(show):
    page = show(with_findings(holed()))

    headings = page.locator("h2").all_inner_texts()
    assert headings[0] == "Hidden: no search points at the secret pattern"
    assert "owner" in headings[-1]
    assert page.inner_text("body").startswith("CONFIDENTIAL")
    assert "approve sharing released.supplier" in page.inner_text("#signature")
    assert page.locator("#metrics .state").all_inner_texts() == [
        *["0%", "20%", "0%", "100%", "37.5%"],
        "1.5 s",
    ]


def test_an_exposed_page_does_not_look_like_a_pass(show):
    audit = holed()
    page = show(audit)

    assert page.inner_text("#verdict h2").startswith("Exposed: a partner could work out")
    for sign in audit.patterns[0].signs:
        assert sign.sentence in page.inner_text("#signs")
        assert sign.advice in page.inner_text("#advice")
    assert page.locator(".good").count() == 0
    text = page.inner_text("body")
    assert [word for word in ("Passed", "Blends in", "Hidden", "approve") if word in text] == []


def test_the_headline_is_the_worst_hit_product(show):
    page = show(holed())

    assert page.inner_text("#headline h2") == "43% of diapers lines are withheld"
    assert page.locator("#headline .tiles b").all_inner_texts()[:3] == ["47", "90", "1,234.50"]
    for fact in ("supplier_ro", "released.supplier", "quantity, price", "2029-01-01 to 2029-12-31"):
        assert fact in page.inner_text("#facts")


def test_a_plan_says_that_nothing_is_out_and_lists_its_holds(show):
    hold = Hold("loosened", "A pattern is loosened.", "That is gin + tonic.")
    page = show(holed(), occasion=Planned("shop", NOW, holds=[hold], approval="c0de"))

    assert "Nothing has gone out yet" in page.inner_text("header")
    assert "A pattern is loosened. That is gin + tonic." in page.inner_text("#holds")
    assert "--approve c0de" in page.inner_text("#holds")
    assert "would be withheld" in page.inner_text("#headline")


def test_cuts_that_stand_out_are_named_and_lie_outside_the_band(show):
    cuts = [cut("1", -2), cut("2", 12), cut("3", -6), cut("May", 2, "month")]
    page = show(with_findings(holed(), cuts=cuts))

    def centres(selector):
        boxes = (one.bounding_box() for one in page.locator(f"#cuts {selector}").all())
        return [box["x"] + box["width"] / 2 for box in boxes]

    (middle,), half = centres(".band"), page.locator(".band").bounding_box()["width"] / 2
    deviations = [3 * (x - middle) / half for x in centres(".out") + centres("circle")]
    assert deviations == pytest.approx([12, -6, 2, -2], rel=0.05)
    assert page.locator("#cuts .named text").all_text_contents() == [
        *["store: 2", "220 seen, 100 expected"],
        *["store: 3", "40 seen, 100 expected"],
    ]


def test_thousands_of_cuts_make_a_small_plot(show):
    page = show(with_findings(holed(), cuts=[cut(str(n), n % 21 - 10) for n in range(5_000)]))
    assert page.locator("#cuts .named").count() == NAMED
    assert page.locator("#cuts circle, #cuts .out").count() < 100


def test_bars_are_to_scale(show):
    page = show(audit_of(["ab"] * 40, ["ab"] * 10 + ["a"] * 30, ["ab"], [11]))
    before, after = (bar.bounding_box()["width"] for bar in page.locator("#patterns .bar").all())
    assert before == pytest.approx(4 * after, rel=0.01)
    assert after > 10


def test_an_edited_release_fails_and_cannot_be_approved(show):
    page = show(audit_of(["ac", "c"], ["abc", "c"], ["ab"], min_support=1))

    assert "Failed: the secret pattern is not hidden" in page.inner_text("#verdict")
    assert "1 row that the source lacks" in page.inner_text("#verdict")
    assert "False itemset" in page.inner_text("#losses")
    assert "approve" not in page.inner_text("#signature")


@pytest.mark.parametrize(
    "name",
    [
        "<script>document.title = 'ran'</script>",
        '"><img src="missing.png" onerror="document.title = 1">',
        "</title></style><link rel=stylesheet href=missing.css>",
        "{{ 7 * 7 }} &amp; O'Brien's",
        "牛乳 حليب молоко",
    ],
)
def test_names_stay_text(show, name):
    audit = with_findings(holed(name), signs=[Sign("cut", name, name)], cuts=[cut(name, 9, name)])
    recipient = Recipient(name, (name,), (name,), {name: [name]}, (name,))
    facts = replace(FACTS, recipients=(recipient,), units_from=name, groups={name: FACTS.total})
    facts = replace(facts, dates=(DateSpan(name, "", ""),), products={name: FACTS.total})
    planned = Planned(name, NOW, holds=[Hold("audience", name)], options=[name], warnings=[name])
    page = show(audit, facts=facts, occasion=planned)

    for part in ("#patterns", "#headline", "#facts", "#deletions", "#signs", "#advice", "#holds"):
        assert name in page.inner_text(part)
    assert page.title() == f"Confidential: plan for {name}"
    assert page.locator("script, img, link, [onerror]").count() == 0


def test_characters_that_would_reverse_the_text_are_spelled_out(show):
    assert "a<U+202E>b" in show(holed(first="a\u202eb")).inner_text("#patterns")


@pytest.mark.parametrize("width", [400, 1200])
def test_long_names_fit_the_page(show, width):
    audit = with_findings(holed("W" * 500, "乳" * 500), cuts=[cut("W" * 500, 9)])
    wide = replace(SUPPLIER, columns=("c" * 63,) * 9)
    facts = replace(FACTS, recipients=(wide,), products={"W" * 500: FACTS.total})
    page = show(audit, facts=facts, job="j" * 63)
    page.set_viewport_size({"width": width, "height": 800})
    assert not overflows(page)


def test_of_10_000_patterns_the_one_that_fails_is_shown_first(show):
    audit = holed()
    failing = replace(audit.patterns[0], items=("gin", "tonic"), met=False, support_before=1)
    page = show(
        replace(audit, passed=False, verdict="failed", patterns=(*audit.patterns * 9_999, failing))
    )

    rows = page.locator("#patterns tbody tr").all_inner_texts()
    assert len(rows) == PATTERNS_SHOWN
    assert "tonic" in rows[0]
    assert "Failed: 1 of 10,000" in page.inner_text("#verdict")
    assert 1 < page.pdf(format="A4").count(b"/Type /Page\n") <= 10


def test_without_min_support_the_page_says_what_was_not_measured(show):
    page = show(with_findings(holed(min_support=None)))
    assert "Not measured" in page.inner_text("#losses")


def test_a_pattern_that_a_search_left_out_is_not_called_safe(show):
    audit = with_findings(holed())
    page = show(replace(audit, patterns=(replace(audit.patterns[0], examined=False),)))
    assert "Not fully examined" in page.inner_text("#exposure")
    assert "did not cover the secret pattern" in page.inner_text("#verdict")


def test_the_file_is_private_even_if_it_was_not_before(tmp_path):
    path = tmp_path / "audit.html"
    path.write_text("old")
    path.chmod(0o644)

    write(holed(), path)

    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert path.read_text("utf-8").lstrip().startswith("<!doctype html>")
