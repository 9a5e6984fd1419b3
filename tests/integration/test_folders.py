"""Several files as one source, of which a night parses only what is new."""

import os
import random
import time
import tomllib

import pytest

import pgveil
from pgveil import InputError
from pgveil.files.formats import delimited, grid
from support.jobs import SECRET, command, support

HEADER = "id,item,note\n"
SOURCE = {"file": "orders/*.csv", "transaction": "id", "item": "item"}


class Folder:
    def __init__(self, job):
        self.job, self.path = job, job.folder / "orders"
        self.path.mkdir()
        job.set(source=SOURCE, release={"columns": ["note"]}).hide(SECRET, sensitivity={"beer": 0})
        self.write("01.csv", HEADER + "1,beer,\n1,diapers,\n2,milk,a\n")

    def write(self, name, text, mode="w"):
        with (self.path / name).open(mode, encoding="utf-8", newline="") as file:
            file.write(text)
        return self

    def run(self):
        summary = self.job.approved()
        self.rows = sorted(self.job.rows(), key=str)
        return summary


@pytest.fixture
def folder(job):
    return Folder(job)


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that were parsed, each with the numbers of the rows that were used."""
    found, below = {}, grid.Grid.below

    def watching(self, count):
        for chunk in below(self, count):
            found.setdefault(chunk.path.name, []).extend(chunk.numbers)
            yield chunk

    monkeypatch.setattr(grid.Grid, "below", watching)
    return found


def test_only_new_files_and_new_ends_are_parsed(folder, parsed):
    folder.write("02.csv", HEADER + "3,milk,\n").run()
    parsed.clear()
    folder.write("02.csv", "4,gin,\n5,rum,\n", "a").write("03.csv", "note,item,id\nb,tea,6\n")
    (folder.path / "01.csv").rename(folder.path / "00.csv")
    assert (folder.run().inserted, parsed) == (3, {"02.csv": [3, 4], "03.csv": [2]})
    parsed.clear()
    os.utime(folder.path / "03.csv")
    assert (folder.run().outcome, parsed) == ("unchanged", {})


def test_an_order_that_spans_two_files_is_one_transaction(folder):
    folder.write("02.csv", HEADER + "3,beer,\n").run()
    summary = folder.write("03.csv", HEADER + "3,diapers,\n3,gin,\n").run()
    assert (summary.transactions, folder.job.release()["3"]) == (3, {"beer", "gin"})
    (folder.path / "02.csv").unlink()
    folder.run()
    assert folder.job.release()["3"] == {"gin"}


def test_a_half_written_line_waits(folder):
    summary = folder.write("02.csv", HEADER + "3,beer,\n3,diap").run()
    assert any("middle of a line" in warning for warning in summary.warnings)
    assert folder.job.release()["3"] == {"beer"}
    folder.write("02.csv", "ers,\n4,gin,", "a").run()
    assert (folder.job.release()["3"], "4" in folder.job.release()) == ({"beer"}, False)
    os.utime(folder.path / "02.csv", (0, time.time() - 4000))
    folder.run()
    assert folder.job.release()["4"] == {"gin"}


@pytest.mark.parametrize("text", ["", HEADER, "id,it"])
@pytest.mark.parametrize("name", ["00.csv", "02.csv"])
def test_a_file_without_orders_is_no_fault(folder, name, text):
    assert folder.write(name, text).write(".hidden.csv", "x").run().transactions == 2
    assert folder.write(name, HEADER + "3,gin,\n").run().transactions == 3


def test_a_fault_in_a_new_end_names_its_line(folder):
    folder.run()
    with pytest.raises(InputError, match=r"01\.csv, line 6"):
        folder.write("01.csv", "3,gin,\n4,gin,a,b\n", "a").run()


def test_a_copy_of_a_file_is_refused(folder):
    folder.run()
    with pytest.raises(InputError, match="would count twice"):
        folder.write("01 (1).csv", (folder.path / "01.csv").read_text()).run()


def test_files_that_number_their_orders_afresh_are_reported(folder):
    for day in "23":
        folder.write(f"0{day}.csv", HEADER + "".join(f"{n},food {day},\n" for n in range(30)))
    assert any("numbers its orders afresh" in warning for warning in folder.run().warnings)


def test_an_export_cannot_become_a_part_of_the_source(folder):
    folder.run()
    with pytest.raises(InputError, match="part of its source"):
        pgveil.export(folder.job.path, folder.path / "out.csv")
    with pytest.raises(InputError, match="No file matches"):
        folder.job.set(source=SOURCE | {"file": "orders/*.tsv"}).run()


def test_baskets_without_keys_may_only_be_added_at_the_end(folder, parsed):
    job = folder.job.set(source={"file": "orders/*.dat", "separator": " "}, release=None)
    folder.write("1.dat", "beer diapers\nmilk tea\n").run()
    parsed.clear()
    folder.write("1.dat", "gin\n", "a").write("3.dat", "beer diapers rum\n").run()
    assert parsed == {"1.dat": [3], "3.dat": [1]}
    assert job.release() == {1: {"beer"}, 2: {"milk", "tea"}, 3: {"gin"}, 4: {"beer", "rum"}}
    with pytest.raises(InputError, match="only grow at its end"):
        folder.write("2.dat", "milk\n").run()


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_give_what_the_files_say(folder, seed):
    draw = random.Random(seed)
    notes = ["", "a", '"x,""y"""', '"two\nlines"', "\\", "NULL", "{é}"]
    folder.job.set(source=SOURCE | {"stable_keys": True, "null": []})

    def lines():
        return "".join(
            f"{draw.randrange(3, 15)},{draw.choice('ABCD')},{draw.choice(notes)}\n"
            for _ in range(draw.randint(2, 6))
        )

    for _ in range(10):
        for _ in range(draw.randint(1, 3)):
            one, other = (folder.path / f"{n}.csv" for n in draw.sample(range(1, 6), 2))
            match draw.choice(["write", "append", "remove", "rename"]) if one.exists() else "write":
                case "write":
                    folder.write(one.name, HEADER + lines())
                case "append":
                    folder.write(one.name, lines(), "a")
                case "remove":
                    one.unlink()
                case "rename":
                    one.replace(other)
        folder.run()
        files = (path.read_text().splitlines(keepends=True) for path in folder.path.iterdir())
        said = [row for text in files for row in delimited.split_lines(text, ",")[1:]]
        expected = [(key, item, note or None) for key, item, note in said if item != "diapers"]
        assert folder.rows == sorted(expected, key=str)
        assert support(folder.job.release(), SECRET) == 0


def test_init_writes_a_job_for_the_whole_folder(folder):
    job = folder.write("00.csv", "").write("02.csv", HEADER + "3,gin,\n").job
    done = command("init", "orders/*.csv", "--transaction", "id", cwd=job.folder)
    source = tomllib.loads((job.folder / "orders.toml").read_text())["source"]
    assert "01.csv" in done.stdout + done.stderr
    job.set(source=source)
    assert folder.run().transactions == 3


@pytest.mark.parametrize("keys", [("9", "9.0"), ("9.0", "9")])
@pytest.mark.parametrize("at_once", [False, True])
def test_an_order_is_not_split_by_a_key_that_became_a_float(folder, keys, at_once):
    folder.write("02.csv", f"{HEADER}{keys[0]},beer,\n")
    if not at_once:
        folder.run()
    with pytest.raises(InputError, match=r"with and without \.0"):
        folder.write("03.csv", f"{HEADER}{keys[1]},diapers,\n").run()
