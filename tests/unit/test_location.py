import traceback

import pytest
from psycopg.conninfo import conninfo_to_dict

from pgveil.database.home import home
from pgveil.database.location import locate
from pgveil.errors import InputError


def test_each_way_to_name_a_database_gives_way_to_the_one_before(monkeypatch):
    assert locate(None, None).embedded
    monkeypatch.setenv("PGSERVICE", "shop")
    assert locate(None, None).conninfo == ""
    monkeypatch.setenv("DATABASE_URL", "dbname=environment")
    assert locate(None, None).conninfo == "dbname=environment"
    assert locate(None, "dbname=job").conninfo == "dbname=job"
    assert locate("dbname=option", "dbname=job").conninfo == "dbname=option"


def test_variables_that_name_no_database_leave_the_embedded_server(monkeypatch):
    monkeypatch.setenv("PGUSER", "ann")
    monkeypatch.setenv("DATABASE_URL", "")
    assert locate(None, None).embedded


def test_an_empty_option_does_not_fall_back():
    with pytest.raises(InputError, match="--database"):
        locate("", None)


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ann:hunter2@db.example:5433/shop",
        "postgresql+psycopg://ann:hunter2@db.example:5433/shop",
        "postgres://db.example:5433/shop?password=hunter2&user=ann@corp",
        "host=db.example port=5433 dbname=shop password=hunter2",
    ],
)
def test_the_description_leaves_out_the_password(text):
    location = locate(text, None)
    assert conninfo_to_dict(location.conninfo)["password"] == "hunter2"
    assert location.description == "shop on db.example:5433 (from --database)"
    assert "hunter2" not in repr(location)


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ann:x@hunter2@db.example/shop",
        "postgresql://ann:12/hunter2@db.example/shop",
        "postgresql://ann:hunter2%zz@db.example/shop",
        "postgresql://ann:hunter2/shop",
        "postgresql://ann@corp:hunter2@db.example/shop",
        "mysql://ann:hunter2@db.example/shop",
        "host=db.example password=x hunter2",
        "host=db.example password='hunter2",
    ],
)
def test_a_malformed_string_is_refused_without_its_password(text):
    with pytest.raises(InputError, match="not a PostgreSQL connection string") as caught:
        locate(text, None)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_asking_for_the_home_does_not_create_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PGVEIL_HOME", str(tmp_path / "new"))
    assert home() == tmp_path / "new"
    assert not home().exists()
    monkeypatch.delenv("PGVEIL_HOME")
    assert home().name == "pgveil"
