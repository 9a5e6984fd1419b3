"""Installed outside the checkout, the package has its SQL, migrations and template."""

import json
import shutil
import subprocess
import sys

import pytest

from support.jobs import ROOT


def call(*arguments, cwd):
    done = subprocess.run(list(map(str, arguments)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_the_example_runs(tmp_path, database, form):
    copy = tmp_path / "project"
    for name in ("app", "sql", "migrations", "examples"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("*.egg-info"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    if form == "wheel":
        call("uv", "build", "--out-dir", tmp_path, cwd=copy)
        (package,) = tmp_path.glob("*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], [*author, "commit", "-m", "copy"]):
            call("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
    call("uv", "venv", "--python", sys.executable, "env", cwd=tmp_path)
    call("uv", "pip", "install", "--python", "env", package, cwd=tmp_path)
    examples = shutil.move(copy / "examples", tmp_path)
    shutil.rmtree(copy)

    arguments = (f"{examples}/paper.toml", "--database", database.url, "--json")
    pgveil = tmp_path / "env/bin/pgveil"
    assert json.loads(call(pgveil, "run", *arguments, cwd=tmp_path))["deletions"] == 5
    assert json.loads(call(pgveil, "audit", *arguments, "--html", "a.html", cwd=tmp_path))["passed"]
