"""The manual says what the product does."""

import re
import tomllib

import pytest
import typer

import pgveil
from pgveil import limits
from pgveil.cli.main import app
from pgveil.job.file import SECTIONS, keys
from support.jobs import ROOT, command, merge, support
from support.postgres import execute

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("[a-z]*/README.md")),
    *sorted(ROOT.glob("docs/*.md")),
]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def table(text, heading):
    """The rows of cells of the table that has this column heading."""
    body = re.search(rf"\| {heading} \|.*\n[-|]+\n((?:\|.*\n)+)", text)[1]
    return [line.strip("| ").split(" | ") for line in body.splitlines()]


def leaves(group, prefix="pgveil"):
    for name, child in group.commands.items():
        if hasattr(child, "commands"):
            yield from leaves(child, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", child


def test_the_reference_has_exactly_the_commands_and_their_options():
    sections = re.findall(
        r"^## `([a-z ]+[a-z]).*?\n(.*?)(?=^## |\Z)", page("commands.md"), re.M | re.S
    )
    documented = {name: set(re.findall(r"`(--[a-z-]+)", text)) for name, text in sections}
    real = {
        name: {flag for p in leaf.params for flag in p.opts + p.secondary_opts if flag[:2] == "--"}
        - {"--json", "--database", "--log-sql"}
        for name, leaf in leaves(typer.main.get_command(app))
    }
    assert documented == real


def test_the_reference_has_every_key_and_limit():
    text = "".join(
        map(page, ("job-file.md", "files.md", "groups.md", "partners.md", "large-sources.md"))
    )
    for section in SECTIONS.values():
        assert [key for key in keys(section) if not re.search(rf"`\[*{key}\]*`", text)] == []
    stated = re.findall(r"\| ([\d,]+) \|", page("job-file.md").split("## Limits")[1])
    assert stated == [f"{value:,}" for name, value in vars(limits).items() if name.isupper()]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        file = path.parent / target if target else path
        assert file.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.fixture
def concepts(tmp_path, database, monkeypatch):
    """The page of concepts, and its job beside the first night's baskets."""
    text, job = page("concepts.md"), tmp_path / "shop.toml"
    job.write_text(blocks(text, "toml")[0])
    job.with_name("baskets.txt").write_text(blocks(text, "text")[0])
    monkeypatch.setenv("DATABASE_URL", database.url)
    return text, job


def released_baskets(database):
    return merge(*({key: {item}} for key, item in database.query("SELECT * FROM released.shop")))


def stated_baskets(text, heading):
    return {int(row[0]): set(row[1].split()) for row in table(text, heading)}


def test_the_concepts_itemsets_and_rules(concepts):
    text, job = concepts
    itemsets = pgveil.mine(job).findings.itemsets
    assert sorted(table(text, "Itemset")) == sorted(
        [" + ".join(itemset.items), str(itemset.support)] for itemset in itemsets
    )
    rules = [
        [" => ".join(rule.antecedent + rule.consequent), f"{rule.confidence:.0%}", f"{rule.lift}"]
        for rule in pgveil.mine(job, rules=True).findings.rules
    ]
    assert [rule for rule in table(text, "Rule") if rule not in rules] == []


def test_the_concepts_first_night(concepts, database):
    text, job = concepts
    lines = blocks(text, "text")[0].splitlines()
    source = {key: set(line.split()) for key, line in enumerate(lines, 1)}
    patterns = tomllib.loads(job.read_text())["hide"]["patterns"]
    degrees = {key: sum(set(p) <= basket for p in patterns) for key, basket in source.items()}

    assert [itemset.items for itemset in pgveil.plan(job).lost] == [["beer"]]
    run = pgveil.run(job)
    release = released_baskets(database)
    assert f"{run.transactions} transactions, {run.items} items and {run.rows} rows" in text
    assert release == stated_baskets(text, "First release")
    assert [support(release, items) for items in (*patterns, ["beer"])] == [0, 0, 1]
    assert {int(key): (int(degree), {item}) for key, degree, item, _ in table(text, "Degree")} == {
        key: (degree, source[key] - release[key]) for key, degree in degrees.items() if degree
    }


def test_the_concepts_second_night(concepts, database):
    text, job = concepts
    pgveil.run(job)
    first = released_baskets(database)
    job.with_name("baskets.txt").write_text("".join(blocks(text, "text")))
    pgveil.run(job)
    second = released_baskets(database)
    pgveil.run(job, start_over=True)
    afresh = released_baskets(database)

    assert second == first | stated_baskets(text, "Second release")
    assert afresh == first | stated_baskets(text, "If planned afresh")
    copies = (merge(first, second), afresh, merge(first, afresh))
    assert [support(seen, ["beer", "diapers"]) for seen in copies] == [0, 0, 1]


def test_the_walk_through(tmp_path, database, monkeypatch):
    text, job = page("walk-through.md"), tmp_path / "suppliers.toml"
    readers = {name: database.role() for name in ("brewery", "wholesaler")}
    (tables, order, product), (deleted, waiting) = blocks(text, "sql"), blocks(text, "text")
    job.write_text(re.sub(r"(\w+)_ro", lambda m: readers[m[1]].name, blocks(text, "toml")[0]))
    monkeypatch.setenv("DATABASE_URL", database.url)

    def seen(condition):
        query = f"SELECT concat_ws(' ', order_id, sku, quantity) FROM released.%s {condition}"
        rows = {name: sorted(execute(role.url, query % name)) for name, role in readers.items()}
        return [[name, ", ".join(row for (row,) in own)] for name, own in rows.items()]

    database.query(tables)
    for name in ("plan", "run"):
        assert deleted in command(name, job, "--show-names").stdout
    assert seen("") == table(text, "First night")
    database.query(order)
    assert waiting in command("plan", job).stdout
    assert pgveil.run(job).inserted == 1
    database.query(product)
    pgveil.run(job)
    assert seen("WHERE order_id = 105") == table(text, "Rows of order 105")


def test_the_scheduler_task_and_the_history_query(job):
    task = {}
    exec(blocks(page("python.md"), "python")[0], task)
    assert task["publish"](job.path)["deletions"] == 5
    ((name, _, outcome, deletions, _),) = job.database.query(
        blocks(page("operations.md"), "sql")[1]
    )
    assert (name, outcome, deletions) == ("shop", "published", 5)
