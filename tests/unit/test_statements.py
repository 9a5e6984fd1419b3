"""sql/ can be read and searched without the Python code."""

import re

from pgveil.database.statements import FIELD, read_file
from pgveil.dataset import fields
from support.jobs import ROOT

STATEMENTS = {
    f"{path.stem}.{name}": text
    for path in ROOT.glob("sql/*.sql")
    for name, text in read_file(path.stem).items()
}
USED = {field for text in STATEMENTS.values() for field in FIELD.findall(text)}
CODE = "".join(path.read_text() for path in ROOT.glob("app/**/*.py"))
README = (ROOT / "sql/README.md").read_text()


def test_every_statement_is_named_literally_and_every_name_exists():
    files = "|".join(path.stem for path in ROOT.glob("sql/*.sql"))
    named = set(re.findall(rf'\b((?:{files})\.\w+)"', CODE)) | USED
    assert set(STATEMENTS) <= named
    called = re.findall(
        r'\.(?:execute|row|value|column|compose|copy|copy_rows)\(\s*(f?".*?")', CODE
    )
    assert {name.strip('"') for name in called} <= set(STATEMENTS)


def test_the_readme_lists_exactly_the_fields_in_use():
    def general(field):
        field = re.sub(r"fragment\.\w+", "fragment.NAME", field)
        field = re.sub(r"^\w+\.key", "a.key", re.sub(r" \w+\.key", " b.key", field))
        return ["TABLE of KEYS", *field.split(" of ")] if " of " in field else [field]

    listed = set(re.findall(r"`\{(.*?)\}`", "".join(re.findall(r"^\|.*?\|", README, re.M))))
    assert listed == {one for field in USED for one in general(field)}
    scratch = {f"tmp.{name}" for name in fields.SCRATCH_TABLES}
    assert listed >= {*fields.TABLES, *fields.COLUMNS, *scratch}


def test_the_readme_names_statements_that_exist():
    files = {name.split(".")[0] for name in STATEMENTS}
    named = {name for name in re.findall(r"`(\w+\.\w+)`", README) if name.split(".")[0] in files}
    assert {name for name in named if not name.endswith(".sql")} - set(STATEMENTS) == {
        "source.ignore",
        "source.changed",
    }


def test_no_join_compares_keys_with_a_plain_operator():
    plain = re.compile(r"USING \(\{key|key\}(, [\w.]+)?\) (=|IN) ")
    assert [name for name, text in STATEMENTS.items() if plain.search(text)] == []


def test_the_recount_shares_no_table_with_the_lookups():
    texts = [text for name, text in STATEMENTS.items() if re.match(r"(fragment.)?recount", name)]
    used = {field for text in texts for field in FIELD.findall(text)}
    tables = {field for field in used if field[:4] == "tmp." or field in fields.TABLES}
    assert tables == {"tmp.recounted", "tmp.divided", "recounts", "items"}
