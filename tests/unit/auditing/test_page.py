import os
import shutil
import stat
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from playwright.sync_api import sync_playwright

from pgveil.auditing.page import PATTERNS_SHOWN, write_page
from support.audits import audit_of

pytestmark = pytest.mark.slow  # these start a browser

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


def write(audit, path, job="supplier"):
    published_at = datetime(2030, 1, 2, 3, 4, tzinfo=UTC)
    write_page(
        audit, path, job=job, view=f"released.{job}", published_at=published_at, run_seconds=1.5
    )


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


def hidden(first="beer", second="diapers", min_support=20):
    source = [[first, second, "milk"]] * 200 + [["milk"]] * 200
    release = [[first, "milk"], [second]] * 100 + [["milk"]] * 200
    return audit_of(source, release, [[first, second]], min_support=min_support)


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def test_the_verdict_comes_first_and_the_signature_last(show):
    page = show(hidden())

    headings = page.locator("h2").all_inner_texts()
    assert headings[0] == "Passed: the secret pattern is hidden"
    assert "owner" in headings[-1]
    assert page.inner_text("body").startswith("CONFIDENTIAL")
    assert "could guess 1 hidden pattern" in page.inner_text("#verdict")
    assert "approve sharing released.supplier" in page.inner_text("#signature")
    assert page.locator("#metrics .state").all_inner_texts() == [
        *["0%", "20%", "0%", "100%", "37.5%"],
        "1.5 s",
    ]


def test_bars_are_to_scale(show):
    page = show(audit_of(["ab"] * 40, ["ab"] * 10 + ["a"] * 30, ["ab"], [11]))
    before, after = (bar.bounding_box()["width"] for bar in page.locator("#patterns .bar").all())
    assert before == pytest.approx(4 * after, rel=0.01)
    assert after > 10


def test_an_edited_release_fails_and_cannot_be_approved(show):
    page = show(audit_of(["ac", "c"], ["abc", "c"], ["ab"], min_support=1))

    assert "Failed: 1 of 1 secret pattern is not hidden" in page.inner_text("#verdict")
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
    page = show(hidden(first=name), job=name)

    assert name in page.locator("#patterns .item").all_inner_texts()
    assert page.title() == f"Confidential: audit of {name}"
    assert page.locator("script, img, link, [onerror]").count() == 0


def test_characters_that_would_reverse_the_text_are_spelled_out(show):
    assert "a<U+202E>b" in show(hidden(first="a\u202eb")).inner_text("#patterns")


@pytest.mark.parametrize("width", [400, 1200])
def test_long_names_fit_the_page(show, width):
    page = show(hidden("W" * 500, "乳" * 500), job="j" * 63)
    page.set_viewport_size({"width": width, "height": 800})
    assert not overflows(page)


def test_of_10_000_patterns_the_one_that_fails_is_shown_first(show):
    audit = hidden()
    failing = replace(audit.patterns[0], items=("gin", "tonic"), met=False, support_before=1)
    page = show(replace(audit, passed=False, patterns=(*audit.patterns * 9_999, failing)))

    rows = page.locator("#patterns tbody tr").all_inner_texts()
    assert len(rows) == PATTERNS_SHOWN
    assert "tonic" in rows[0]
    assert "Failed: 1 of 10,000" in page.inner_text("#verdict")
    assert 1 < page.pdf(format="A4").count(b"/Type /Page\n") <= 6


def test_without_min_support_the_page_says_what_was_not_measured(show):
    page = show(hidden(min_support=None))
    assert "Not measured" in page.inner_text("#losses")
    assert "Not examined" in page.inner_text("#exposure")


def test_the_file_is_private_even_if_it_was_not_before(tmp_path):
    path = tmp_path / "audit.html"
    path.write_text("old")
    path.chmod(0o644)

    write(hidden(), path)

    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert path.read_text("utf-8").lstrip().startswith("<!doctype html>")
