"""Input over a limit is refused in little memory, and input within the limits is read in it."""

import gzip
import json
import os
import resource
from fractions import Fraction
from itertools import combinations, islice

import pytest

from pgveil import limits
from pgveil.job.file import read_job
from support.jobs import command

MEMORY = 1 << 30
HEAD = 'name = "shop"\n[source]\nfile = "a.dat"\n'
HIDE = '[hide]\nbelow = 1\npatterns = [["a", "b"]]\n'
NINES = "9" * 5000
NAMES = [f"WHITE HANGING HEART T-LIGHT HOLDER, SIZE {size}" for size in range(42)]


def capped(*arguments):
    return command(
        *arguments,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # it reserves memory for every core
        timeout=120,
    )


def refusal(folder, job, *options):
    (folder / "job.toml").write_text(job, encoding="utf-8")
    done = capped("plan", folder / "job.toml", *options)
    assert done.returncode == 2, done.stderr[-500:]
    assert len(done.stderr) < 500
    return done.stderr


def cases(**named):
    """Each text is made only when its test runs."""
    return pytest.mark.parametrize(("make", "cause"), named.values(), ids=named)


def numbered(template, count):
    return "".join(map(template.format, range(count)))


@cases(
    huge=(lambda: "# note\n" * 6_000_000, "16,000,000 characters"),
    values=(lambda: f"[hide]\npatterns = [{'[1],' * 3_000_000}]", "2,000,000 keys and values"),
    patterns=(lambda: f"[hide]\npatterns = [{'[1],' * 300_000}]", "200,000 entries"),
    tables=(lambda: numbered("[t{}.a.b.c.d]\n", 300_000), "700,000 keys"),
    faults=(lambda: "[hide]\nsame = [" + f"[{'[],' * 150_000}]," * 8 + "]", "same[0][0] must be"),
    lists=(lambda: "x = " + "[" * 5000 + "]" * 5000, "line 4: this is nested deeper"),
    inline_tables=(lambda: "x = " + "{a = " * 5000 + "1" + "}" * 5000, "nested deeper"),
    dotted_key=(lambda: "a . 'b'." * 50_000 + "c = 1", "nested deeper"),
    string=(lambda: f'"{"k" * 15_000_000}" = 1', "a text in quotes is over the limit"),
    skip=(lambda: f"skip = {NINES}", "line 4: a number or a key is over the limit of 500"),
    hexadecimal=(lambda: f"skip = 0x{NINES}\n{HIDE}", "a number or a key"),
    item=(lambda: f"[hide]\npatterns = [[{'9' * 15_000_000}]]", "a number or a key"),
    large=(lambda: f"{HIDE}[sensitivity]\na = 1e999999999", "100 digits"),
    small=(lambda: f"{HIDE}[sensitivity]\na = 1e-999999999", "100 digits"),
    exponent=(lambda: f"{HIDE}[sensitivity]\na = 1e{'9' * 30}", "100 digits"),
    percentage=(lambda: f'[hide]\nbelow = "0.{NINES}%"', "hide.below is over the limit"),
    fraction=(lambda: f'[hide]\nbelow = "0.{NINES}"', "hide.below is over the limit"),
    no_percentage=(lambda: f'[mining]\nmin_confidence = "{NINES * 100}"', "must be a percentage"),
)
def test_a_job_file_is_refused(tmp_path, make, cause):
    assert cause in refusal(tmp_path, HEAD + make())


@pytest.mark.parametrize("below", [NINES, f"0.{NINES}%"], ids=["count", "percentage"])
def test_a_long_number_in_an_option_is_refused(tmp_path, below):
    assert "--below" in refusal(tmp_path, HEAD + HIDE, "--below", below)


def test_a_file_without_an_end_is_no_job():
    assert capped("plan", "/dev/zero").returncode == 2


@cases(
    lines=(lambda: "a b\n" * 5_000_000, "1,000,000 lines"),
    repeats=(lambda: "gin,tonic\n" * 900_000, "line 100001: this is over the limit"),
    items=(lambda: ("ab," * 30_000 + "\n") * 220, "3,000,000 items in all"),
    long_line=(lambda: f"[{'(1),' * 3_000_000}]", "line 1: a line is over the limit"),
    long_cell=(lambda: 'items\n"[' + ("(1)," * 1000 + "\n") * 3000 + ']"', "never closed"),
    braces=(lambda: "{}=>" * 20_000 + "{" * 9000, "an item is over the limit"),
    spaces=(lambda: f"a,b{' ' * 99_000}c\n", "an item is over the limit"),
    number=(lambda: f"['a', 0x{NINES}]", "an item is over the limit"),
    json_number=(lambda: f'{{"itemsets": [{{"items": [{NINES}]}}]}}', "a number or a key"),
    json_values=(lambda: f'{{"rules": [{"[]," * 20_000_000}[]]}}', "3,000,000 keys and values"),
    json_depth=(lambda: '{"rules": ' + "[" * 100_000, "nested deeper"),
    json_escape=(lambda: r'{"itemsets": [{"items": ["\ud800"]}]}', "surrogate"),
)
def test_a_rule_file_is_refused(tmp_path, make, cause):
    (tmp_path / "rules.txt").write_text(make(), encoding="utf-8")
    assert cause in refusal(tmp_path, f'{HEAD}[hide]\nbelow = 1\nfile = "rules.txt"')


@pytest.mark.parametrize("line", ["a b\n", "🍵" + "a" * 99])
def test_a_rule_file_that_expands_hugely_is_refused(tmp_path, line):
    (tmp_path / "rules.gz").write_bytes(gzip.compress(line.encode() * 1_000_000) * 500)
    job = f'{HEAD}[hide]\nbelow = 1\nfile = "rules.gz"'
    assert "64,000,000 characters" in refusal(tmp_path, job)


def test_brackets_and_digits_in_strings_and_comments_are_only_text(tmp_path):
    noise = "[{." * 30 + "9" * 600
    strings = [f'"\\"{noise}"', f"'{noise}\\'", f'"""\n""{noise}""""', f"'''\n'{noise}''''"]
    costs = numbered("i{} = 0.5\n", 50) + "a = 1e-100\nb = 9e99\n"
    path = tmp_path / "job.toml"
    path.write_text(f"{HEAD}ignore = [{', '.join(strings)}] # it's {noise}\n[sensitivity]\n{costs}")
    job = read_job(path)
    assert job.source.ignore == (f'"{noise}', f"{noise}\\", f'""{noise}"', f"'{noise}'")
    assert (job.sensitivity["a"], job.sensitivity["b"]) == (Fraction(1, 10**100), 9 * 10**99)


def as_mlxtend(patterns):
    measures = ",0.012345678901234567" * 12
    rows = (f'"{frozenset(items[:2])}","{frozenset(items[2:])}"{measures}\n' for items in patterns)
    return f"antecedents,consequents{numbered(',measure{}', 12)}\n{''.join(rows)}"


def as_mined(patterns):
    measures = {"support": 1, "confidence": 1 / 3, "lift": 4 / 3}
    return json.dumps({"rules": [{"if": p[:2], "then": p[2:]} | measures for p in patterns]})


@pytest.mark.parametrize("form", [as_mlxtend, as_mined, None])
def test_the_most_patterns_are_read(job, form):
    names = NAMES if form else [name[-7:].strip() for name in NAMES]
    patterns = list(islice(combinations(names, 4), limits.PATTERN_COUNT))
    job.file("sales.csv", "\n".join([";".join(patterns[-1]), *names]), separator=";")
    if form:
        assert (job.folder / "rules.txt").write_text(form(patterns)) > 20_000_000
        job.set(hide={"below": 1, "file": "rules.txt"}, sensitivity=None)
    else:
        job.hide(*patterns)
    done = capped("plan", job.path, "--json")
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert (len(summary["patterns"]), summary["deletions"]) == (limits.PATTERN_COUNT, 1)
