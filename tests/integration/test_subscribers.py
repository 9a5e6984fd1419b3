"""What a run says when a publication of its releases would leave a subscriber behind."""

import pytest

from pgveil.operations.drop import drop

QUERY = "SELECT id, item, json_build_array(id) AS tags, id % 2 AS store FROM lines"


@pytest.fixture
def shop(job):
    job.table({1: "AC", 2: "CD", 3: "BE"})
    return job.set(source={"query": QUERY, "transaction": "id", "item": "item"})


def publish(job):
    ((tables,),) = job.database.query(
        "SELECT string_agg('pgveil.' || table_name, ',') "
        "FROM information_schema.view_table_usage WHERE view_schema = 'released'"
    )
    job.database.admin(f"CREATE PUBLICATION releases FOR TABLE {tables}")


def about_subscribers(result):
    return [warning for warning in result.warnings if "subscriber" in warning]


@pytest.mark.parametrize(
    "partners",
    [
        [{"name": "a", "columns": ["store"]}],
        [{"name": "a"}, {"name": "b"}],
        [{"name": "a", "columns": ["store"]}, {"name": "b"}, {"name": "c"}],
    ],
)
def test_views_that_change(shop, partners):
    shop.set(partners=[{"name": "a", "columns": ["store"]}, {"name": "b"}]).run()
    publish(shop)
    shop.database.query("DELETE FROM lines WHERE id = 3")
    assert about_subscribers(shop.run()) == about_subscribers(shop.run(start_over=True)) == []
    (warning,) = about_subscribers(shop.set(partners=partners).approved())
    assert "publication releases" in warning


def test_a_job_that_is_dropped(shop):
    shop.run()
    publish(shop)
    assert about_subscribers(drop(shop.path, database=None, confirm=bool))


def test_a_column_that_cannot_be_compared(shop):
    assert about_subscribers(shop.set(release={"columns": ["store", "tags"]}).run()) == []
    publish(shop)
    (warning,) = about_subscribers(shop.run())
    assert '"tags" is of type json' in warning
