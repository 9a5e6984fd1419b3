"""How a file is read is guessed once: by `init`, which shows it, or by a job's first load."""

import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest

import pgveil
from pgveil import InputError
from support.jobs import command

BASKETS = "beer,diapers\nsalt,pepper,beer\nsalt\n"
TWO_ITEMS = "Bon,Ware,Farbe\n1,hat,red\n1,cap,blue\n2,hat,blue\n2,cap,red\n2,bag,red\n"


def init(folder, text, *options, name="a.csv"):
    (folder / name).write_text(text)
    return command("init", name, *options, cwd=folder)


def written(folder):
    return tomllib.loads((folder / "a.toml").read_text())["source"]


def test_init_shows_its_reading_and_writes_every_key(tmp_path):
    shown = init(tmp_path, "N,P1,P2\n2,tea,jam\n1,tea,nan\n2,oats,tea\n1,jam,nan\n").stdout
    assert "4 transactions, 3 items, 6 rows." in shown
    assert "Columns that are neither key nor item: N." in shown
    rows = [line.split() for line in shown.splitlines()]
    assert ["1", "tea", "+", "jam"] in rows and ["tea", "3"] in rows
    assert written(tmp_path) == {
        "file": "a.csv",
        "format": "text",
        "skip": 1,
        "separator": ",",
        "quoting": "csv",
        "null": ["nan"],
        "layout": "baskets",
        "row_numbers": False,
        "ignore_columns": [1],
        "item_separator": "",
    }


def test_init_stops_at_two_readings_and_names_both(tmp_path):
    stopped = init(tmp_path, TWO_ITEMS)
    assert stopped.returncode == 2 and not (tmp_path / "a.toml").exists()
    assert 'item = "Ware": 2 transactions, 3 items, 5 rows' in stopped.stderr
    assert 'item = "Farbe": 2 transactions, 2 items, 4 rows' in stopped.stderr
    assert init(tmp_path, TWO_ITEMS, "--reading", "3").returncode == 2


@pytest.mark.parametrize("options", [["--item", "Farbe", "--transaction", "Bon"], ["--reading", 2]])
def test_an_option_chooses(tmp_path, options):
    shown = json.loads(init(tmp_path, TWO_ITEMS, "--json", *options).stdout)
    assert (shown["source"], shown["preview"]["rows"]) == (written(tmp_path), 4)
    assert written(tmp_path)["item"] == "Farbe"


def test_init_asks_on_a_terminal(tmp_path):
    (tmp_path / "a.csv").write_text(TWO_ITEMS)
    ours, theirs = pty.openpty()
    os.write(ours, b"2\n")
    arguments = [sys.executable, "-m", "pgveil", "init", "a.csv"]
    subprocess.run(arguments, cwd=tmp_path, stdin=theirs, stderr=theirs, check=True, timeout=60)
    asked = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "which column is the item" in asked and written(tmp_path)["item"] == "Farbe"


def test_what_init_shows_and_writes_stays_text(tmp_path):
    name = 'sku "x" \\ \x1b[1m'
    text = f"order_id\t{name}\n1\t[red]\x1b[2J\n1\tb\n2\tb\n"
    assert "\x1b" not in init(tmp_path, text, name="a.tsv").stdout
    assert written(tmp_path)["item"] == name


def test_init_names_the_columns_of_an_empty_table(job):
    job.database.query("CREATE TABLE lines (note text, order_id int, sku text)")
    command("init", "lines", "-o", "a.toml", "--database", job.database.url, cwd=job.folder)
    assert written(job.folder) == {"table": "lines", "transaction": ["order_id"], "item": "sku"}
    assert '\n# changed = "updated_at"\n' in (job.folder / "a.toml").read_text()


def grow(job, text):
    with (job.folder / job.keys["source"]["file"]).open("a") as file:
        file.write(text)


def test_a_new_basket_does_not_change_the_reading(job):
    job.file("a.csv", BASKETS).hide(["beer", "diapers"]).run()
    grow(job, '"salt, pepper"\n' + "a;b;c;d\n" * 9 + "NA\n")
    job.set(source={"file": "a.csv", "may_lose": "50%"}).run()
    assert [job.release()[key] for key in (4, 5, 14)] == [{"salt, pepper"}, {"a;b;c;d"}, {"NA"}]


@pytest.mark.parametrize("row", ['"beer, diapers"', "salt;diapers;beer"])
def test_a_cell_that_spells_out_a_pattern_is_never_released(job, row):
    job.file("a.csv", BASKETS, layout="baskets").hide(["beer", "diapers"]).run()
    before = job.release()
    grow(job, f"{row}\n")
    with pytest.raises(InputError, match=r"all those of hide\.patterns\[0\]") as refusal:
        job.run()
    assert "beer" not in str(refusal.value) and job.release() == before
    job.set(source=job.keys["source"] | {"ignore": [row.strip('"')]}).run()
    assert job.release() == before


@pytest.mark.parametrize(
    "row", ["['beer', 'diapers']", "'beer','diapers'", "2 x beer,diapers", "beer,diapers x2"]
)
def test_quotes_brackets_and_quantities_do_not_disguise_an_item(job, row):
    job.file("a.csv", BASKETS, layout="baskets").hide(["beer", "diapers"]).run()
    before = job.release()
    grow(job, f"{row}\n")
    with pytest.raises(InputError, match=r"has an item of hide\.patterns\[0\]"):
        job.run()
    assert job.release() == before


def test_an_item_with_its_quantity_can_be_declared_the_same(job):
    job.file("a.csv", f"{BASKETS}2 x beer,diapers\n", layout="baskets").hide(["beer", "diapers"])
    job.set(hide=job.keys["hide"] | {"same": [["beer", "2 x beer"]]}).run()
    assert len(job.release()[4]) == 1


def test_a_pattern_that_is_added_later_may_not_be_spelt_out_either(job):
    job.file("a.csv", f"{BASKETS}salt;pepper\n", layout="baskets").hide(["beer", "diapers"]).run()
    before = job.release()
    job.hide(["beer", "diapers"], ["salt", "pepper"])
    for step in (job.plan, job.run, job.run):
        with pytest.raises(InputError, match=r"all those of hide\.patterns\[1\]"):
            step()
    assert job.release() == before


def test_a_cell_may_not_spell_out_a_pattern_of_groups(job):
    job.file("a.csv", "ale,wipes\nstout,salt\nale;stout\n", layout="baskets")
    job.set(groups={"beer": ["ale", "stout"], "baby": ["wipes"]}).hide(["beer", "baby"]).run()
    assert job.release()[3] == {"ale;stout"}
    grow(job, "stout;wipes\n")
    for _ in range(2):
        with pytest.raises(InputError, match=r"all those of hide\.patterns\[0\]") as refusal:
            job.run()
        assert "'stout;wipes'" in refusal.value.named


def test_a_comma_in_a_new_row_of_spaces_does_not_disguise_an_item(job):
    job.file("a.dat", "beer diapers\nsalt beer\n").hide(["beer", "diapers"]).run()
    grow(job, "salt, pepper\n")
    assert job.run().deletions == 1
    grow(job, "beer, diapers\n")
    with pytest.raises(InputError, match=r"an item of hide\.patterns\[0\] with a separator"):
        job.run()


def test_an_item_of_order_lines_is_never_a_basket(job):
    text = "id,sku\n1,salt\n1,pepper\n2,salt;pepper\n"
    job.file("a.csv", text, transaction="id", item="sku", layout="lines")
    job.hide(["salt", "pepper"]).run()
    assert ("2", "salt;pepper") in job.rows()


def test_a_key_in_the_job_replaces_the_stored_one(job):
    job.file("a.csv", "a,b\n").set(hide=None, sensitivity=None, mining={"min_support": 1})
    assert pgveil.mine(job.path).findings.total == 3
    job.file("a.csv", "a;b\n")
    assert pgveil.mine(job.path).findings.total == 1
    job.file("a.csv", "a;b\n", separator=";")
    assert pgveil.mine(job.path).findings.total == 3


def test_a_refused_first_load_settles_nothing(job):
    job.file("a.csv", "beer;diapers\nbeer;nan\n").hide(["beer", "diapers"])
    with pytest.raises(InputError, match=r"source\.null"):
        job.run()
    assert job.file("a.csv", BASKETS).run().deletions == 1


def test_names_that_postgresql_cannot_tell_apart_are_refused(job):
    names = [f"{'é' * 32}{end}" for end in "ab"]
    text = f"id,sku,{','.join(names)}\n1,A,1,2\n1,C,3,4\n2,D,5,6\n"
    job.file("a.csv", text, transaction="id", item="sku").set(release={"columns": names})
    refused = job.command("run")
    assert refused.returncode == 2 and all(name in refused.stderr for name in names)


def test_a_rule_with_an_empty_side_deletes_nothing(job):
    (job.folder / "rules.csv").write_text('"rules"\n"{} => {salt}"\n"{beer} => {diapers}"\n')
    job.file("a.csv", BASKETS).set(hide={"below": 1, "file": "rules.csv"}, sensitivity=None)
    done = job.command("run", "--json")
    assert json.loads(done.stdout)["deletions"] == 1
    assert "empty side, skipped: line 2." in done.stderr


def test_wekas_rule_is_hidden_in_a_table_of_attributes(job):
    (job.folder / "rules.txt").write_text("1. sky=sun 1 ==> wind=TRUE 1    <conf:(1)>\n")
    job.file("a.csv", "sky,wind\nsun,TRUE\nfog,TRUE\n", layout="attributes")
    job.set(hide={"below": 1, "file": "rules.txt"}, sensitivity={"sky=sun": 0}).run()
    assert job.release() == {1: {"sky=sun"}, 2: {"sky=fog", "wind=TRUE"}}


def test_init_keeps_the_name_of_a_link(tmp_path):
    (tmp_path / "monday.csv").write_text(BASKETS)
    (tmp_path / "a.csv").symlink_to("monday.csv")
    command("init", "a.csv", cwd=tmp_path)
    assert written(tmp_path)["file"] == "a.csv"


def test_init_lets_no_view_write(job):
    job.table({1: "AC", 2: "CD"}).database.query("""
        CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM lines; SELECT 1';
        CREATE VIEW sales AS SELECT * FROM lines, wipe()""")
    done = command("init", "sales", "--database", job.database.url, cwd=job.folder)
    assert (done.returncode, job.database.query("SELECT count(*) FROM lines")) == (2, [(4,)])
