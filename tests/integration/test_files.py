"""Files and odd names, from the source through the view to an export."""

import csv
import json

import pytest

import pgveil
from pgveil import InputError
from support.jobs import command

ODD = [
    "O'Brien's",
    "a,b",
    "%s",
    ":x",
    "\\N",
    "NULL",
    "[red]",
    "007",
    "7",
    "молоко",
    "牛乳",
    "a\tb\x1b[1mc\\",
]


def write_lines(job, rows, header=("id", "sku"), **keys):
    with (job.folder / "lines.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return job.set(source={"file": "lines.csv", "transaction": "id", "item": "sku", **keys})


@pytest.mark.parametrize("kind", ["baskets", "lines", "table"])
def test_odd_items_survive_load_terminal_view_and_export(job, kind):
    baskets = {1: [*ODD, "x"], 2: [*ODD, "y"]}
    if kind == "baskets":
        with (job.folder / "odd.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(baskets.values())
        keys = {"layout": "baskets", "separator": ",", "item_separator": ""}
        job.set(source={"file": "odd.csv", **keys})
    elif kind == "lines":
        write_lines(job, [(key, item) for key, items in baskets.items() for item in items])
    else:
        job.table(baskets)
    job.hide(*([item, "x"] for item in ODD), sensitivity={"x": 0})
    shown = job.command("run", "--show-names").stdout
    assert all(f"\n{item} " in shown for item in ODD[:-1])
    assert "\na\\tb\\x1b[1mc\\ " in shown
    assert list(job.release().values()) == [{"x"}, {*ODD, "y"}]
    pgveil.export(job.path, job.folder / "out.csv")
    with (job.folder / "out.csv").open(newline="", encoding="utf-8") as file:
        assert {item for _, item in list(csv.reader(file))[1:]} == {*ODD, "x", "y"}


def test_ties_go_by_first_appearance_even_after_the_file_is_reordered(job):
    job.hide("CD", below=2)
    orders = [(key, item) for key in ("z", "a") for item in "CD"]
    write_lines(job, [("m", "B"), *orders]).plan()
    write_lines(job, orders[::-1]).run()
    assert job.release() == {"a": {"D"}, "z": {"C", "D"}}


def test_a_file_keeps_its_columns_as_text(job):
    rows = [
        ("1", "A", "007\n\\"),
        ("2", "C", ""),
        ("1", "C", "2.5"),
        ("", "D", "1"),
        ("2", "D", "1"),
    ]
    write_lines(job, rows, ("ID", "SKU", "Qty")).set(release={"columns": ["qty"]})
    summary = job.run()
    assert job.rows() == [("1", "A", "007\n\\"), ("2", "D", "1")]
    assert (summary.skipped_rows, summary.victims[0].sums) == (1, {"qty": "2.5"})


@pytest.mark.parametrize("variant", ["Café", "café ", "cafe\u0301", "ca fé", "caf\u200bé", "ｃafé"])
def test_a_variant_of_a_pattern_item_needs_a_ruling(job, variant):
    job.table({1: ["café", "milk"], 2: [variant, "milk"], 3: ["café", variant, "milk"]})
    secret = {"sensitivity": {"milk": 0}}
    with pytest.raises(InputError, match='variants = "same"') as refusal:
        job.hide(["café", "milk"], **secret).run()
    assert "caf" not in str(refusal.value)
    assert job.hide(["café", "milk"], variants="different", **secret).plan().deletions == 2
    summary = job.hide(["café", "milk"], variants="same", **secret).run()
    assert job.release() == {key: {"milk"} for key in (1, 2, 3)}
    assert summary.patterns[0].support_before == 3
    assert pgveil.audit(job.path).findings.patterns[0].support_before == 3


def test_a_victim_in_one_spelling_does_not_return_in_another(job):
    job.table({1: ["beer", "milk"]}).hide(["beer", "milk"], sensitivity={"milk": 0}).run()
    job.table({1: ["BEER", "beer", "milk"], 2: ["Beer"]})
    job.hide(["beer", "milk"], sensitivity={"milk": 0}, variants="same").run()
    assert job.release() == {1: {"milk"}, 2: {"Beer"}}


def test_an_item_must_have_been_on_sale_or_be_listed_as_absent(job):
    job.table({1: ["beer", "milk"], 2: ["tea"]})
    with pytest.raises(InputError) as refusal:
        job.hide(["bear", "milk"]).run()
    assert 'Did you mean "beer"?' in refusal.value.named
    with pytest.raises(InputError, match=r"\[sensitivity\]"):
        job.hide(["beer", "milk"], sensitivity={"bear": 0}).run()
    job.hide(["beer", "milk"], ["gin", "tea"], absent=["gin"]).run()
    job.table({2: ["gin", "tea"]}).run()  # beer and milk have left, which is no error
    assert job.release() == {2: {"tea"}}


@pytest.mark.parametrize("options", [["--json"], ["--rules"], ["--rules", "--json"], []])
def test_what_mine_writes_works_as_hide_file(job, options):
    job.table({1: ODD[:3], 2: ODD[:3], 3: ODD[3:5], 4: ODD[3:5]}).set(hide=None, sensitivity=None)
    mined = job.command("mine", "--min-support", 2, "--min-length", 2, *options)
    (job.folder / "found").write_text(mined.stdout, encoding="utf-8")
    summary = job.set(hide={"below": 1, "file": "found"}).run()
    assert [(p.support_before, p.support_after) for p in summary.patterns] == [(2, 0)] * 5


def test_spmf_rules_by_number_apply_to_a_source_with_names(job):
    job.file("spmf.txt", "@CONVERTED_FROM_TEXT\n@ITEM=1=apple\n@ITEM=2=milk\n1 2\n2\n")
    (job.folder / "rules.txt").write_text("1 ==> 2 #SUP: 1 #CONF: 1,0\n")
    summary = job.set(hide={"below": 1, "file": "rules.txt"}, sensitivity=None).run()
    assert summary.patterns[0].items == ["apple", "milk"]


@pytest.mark.parametrize("source", ["orders.csv", "order_lines"])
def test_init_writes_a_job_that_mines_and_is_never_overwritten(job, source):
    rows = [(order, sku, 1) for order in range(101, 111) for sku in ("tea", "milk")]
    text = "".join(f"{order},{sku},{quantity}\n" for order, sku, quantity in rows)
    (job.folder / "orders.csv").write_text("order_id,sku,quantity\n" + text)
    job.database.query("CREATE TABLE order_lines (order_id int, sku text, quantity int)")
    job.database.query(f"INSERT INTO order_lines VALUES {', '.join(map(str, rows))}")
    shared = ("--database", job.database.url, "--json")
    written = json.loads(command("init", source, *shared, cwd=job.folder).stdout)["file"]
    assert '# columns = ["quantity"]' in (job.folder / written).read_text()
    mined = json.loads(command("mine", written, *shared, cwd=job.folder).stdout)
    assert {"items": ["milk", "tea"], "support": 10} in mined["itemsets"]
    assert command("init", source, *shared, cwd=job.folder).returncode == 2


def test_no_output_overwrites_the_job_or_its_source(job):
    job.run()
    with pytest.raises(InputError, match="reads"):
        pgveil.export(job.path, job.folder / job.keys["source"]["file"])
    with pytest.raises(InputError, match="reads"):
        pgveil.audit(job.path, html=job.path)


def test_a_quoted_basket_among_spaced_ones_is_refused(job):
    job.file("a.dat", 'beer diapers\nbeer diapers milk\nmilk x\n"beer diapers"\n')
    with pytest.raises(InputError, match="joins items"):
        job.hide(["beer", "diapers"]).run()


def test_a_rule_with_an_empty_side_is_reported(job):
    (job.folder / "rules.txt").write_text("A ==> C #SUP: 3\n ==> C #SUP: 5\n")
    assert "skipped: line 2." in "".join(job.hide(file="rules.txt").run().warnings)
