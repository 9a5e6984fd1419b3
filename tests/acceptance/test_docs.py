"""The manual says what the product does."""

import re

import pytest
import typer

from pgveil import limits
from pgveil.cli.main import app
from pgveil.job.file import SECTIONS, keys
from support.jobs import ROOT, command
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
    text = page("job-file.md") + page("files.md")
    for section in SECTIONS.values():
        assert [key for key in keys(section) if not re.search(rf"`\[?{key}\]?`", text)] == []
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


def test_the_walk_through(tmp_path, database):
    text, reader = page("walk-through.md"), database.role()
    (tables, query), (missed, answer) = blocks(text, "sql"), blocks(text, "text")
    job = tmp_path / "supplier.toml"
    job.write_text(blocks(text, "toml")[0].replace("supplier_ro", reader.name))
    database.query(tables)
    for name in ("plan", "run"):
        assert missed in command(name, job, "--database", database.url, "--show-names").stdout
    found = [[product, str(total)] for product, total in execute(reader.url, query)]
    assert found == [line.split() for line in answer.splitlines()]


def test_the_scheduler_task_and_the_history_query(job):
    task = {}
    exec(blocks(page("operations.md"), "python")[0], task)
    assert task["publish"](job.path)["deletions"] == 5
    ((name, _, outcome, deletions, _),) = job.database.query(
        blocks(page("operations.md"), "sql")[1]
    )
    assert (name, outcome, deletions) == ("shop", "published", 5)
