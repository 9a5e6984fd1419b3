import csv
import sys
from datetime import UTC, date, datetime, time
from decimal import Decimal

import psycopg
import pyarrow as pa
import pytest
from psycopg import sql
from pyarrow import parquet

from pgveil.database import copying
from pgveil.errors import DatabaseError, InputError
from pgveil.exporting import csv_file
from pgveil.exporting.export import Exported, export_view

AWKWARD = ["O'Brien's", "a,b", "%s", ":x", r"\N", "NULL", "[red]", "007", r"\.", "молоко", "牛乳"]
AWKWARD += ['say "hi"', "two\r\nlines", " padded ", "{}", "\ufeffmarked", ""]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\rx", '=T("a,b")', "＝1", "-1\n=2"]
HARMLESS = ["-5", "+3.5", "-1e-3", "-1,5", "-.5", "-10%", "-", "a=b", "'quoted"]
NAME = sql.Identifier("the %s {view}")


@pytest.fixture(scope="module")
def shared_database(new_database):
    with new_database() as database:
        yield database


@pytest.fixture
def connection(shared_database):
    with psycopg.connect(shared_database.url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def export(connection, tmp_path):
    """Export a view of the query, whose first columns are the keys and the item."""

    def run(query, name, keys=("id",), item="item", **options):
        query = sql.SQL(query) if isinstance(query, str) else query
        with connection.transaction(force_rollback=True):
            connection.execute(sql.SQL("CREATE TEMPORARY VIEW {} AS {}").format(NAME, query))
            return export_view(connection, NAME, keys, item, tmp_path / name, **options)

    return run


def pairs(rows):
    values = sql.SQL(", ").join(sql.SQL("({}, {}::text)").format(*row) for row in rows)
    return sql.SQL("SELECT * FROM (VALUES {}) AS pairs (id, item)").format(values)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_awkward_items_survive(export, tmp_path):
    query = pairs(enumerate(AWKWARD))
    assert export(query, "out.csv") == export(query, "out.parquet") == Exported(len(AWKWARD), 0)
    assert [item for _, item in read_csv(tmp_path / "out.csv")] == ["item", *AWKWARD]
    assert parquet.read_table(tmp_path / "out.parquet")["item"].to_pylist() == AWKWARD


def test_rows_come_in_order_of_keys_item_and_the_rest(export, tmp_path):
    query = """
        SELECT a AS "Shop %s", b AS "case", c AS "text", d::json AS "x""y" FROM (VALUES
            ('b', 10, 1, '1'), ('b', 9, 10, '1'), ('b', 9, 2, '7'), ('b', 9, 2, '3'),
            ('a', 11, 1, '1')) AS lines (a, b, c, d)"""
    export(query, "out.CSV", keys=["Shop %s", "case"], item="text")
    assert (tmp_path / "out.CSV").read_text().splitlines() == [
        'Shop %s,case,text,"x""y"',
        *["a,11,1,1", "b,9,2,3", "b,9,2,7", "b,9,10,1", "b,10,1,1"],
    ]


def test_formulas_stay_text_and_numbers_stay_numbers(export, tmp_path):
    exported = export(pairs(enumerate(FORMULAS + HARMLESS)), "out.csv")
    assert exported.guarded_cells == len(FORMULAS)
    items = [item for _, item in read_csv(tmp_path / "out.csv")[1:]]
    assert items == [f"'{formula}" for formula in FORMULAS] + HARMLESS


def test_every_column_and_the_header_are_guarded_unless_exact(export, tmp_path):
    query = """SELECT '=k'::varchar AS id, 'a' AS item, '-Infinity'::float8 AS "=x", NULL AS y"""
    assert export(query, "out.csv") == Exported(1, 2)
    assert (tmp_path / "out.csv").read_text() == "id,item,'=x,y\n'=k,a,-Infinity,\n"
    assert export(query, "out.csv", exact=True) == Exported(1, 0)
    assert (tmp_path / "out.csv").read_text() == "id,item,=x,y\n=k,a,-Infinity,\n"


def test_baskets_hold_each_item_once(export, tmp_path):
    query = "SELECT * FROM (VALUES (10, 5, 1), (9, 10, 1), (9, 2, 1), (9, 2, 2)) t (id, item, n)"
    assert export(query, "out.dat") == Exported(3)
    assert (tmp_path / "out.dat").read_text() == "2 10\n5\n"


def test_awkward_items_survive_in_baskets(export, tmp_path):
    baskets = [["O'Brien's", "%s", ":x"], [r"\N", "NULL", "[red]", "007"], [r"\."], ["牛乳", "a"]]
    export(pairs((id, item) for id, basket in enumerate(baskets) for item in basket), "out.dat")
    lines = (tmp_path / "out.dat").read_text("utf-8").splitlines()
    assert [set(line.split(" ")) for line in lines] == [set(basket) for basket in baskets]


@pytest.mark.parametrize("item", ["red wine", "red\u00a0wine", "red\nwine", "red,wine", '"red"'])
def test_baskets_that_would_be_misread_are_refused(export, tmp_path, item):
    (tmp_path / "out.dat").write_text("old")
    with pytest.raises(InputError, match=r"\.csv") as caught:
        export(pairs([(1, item), (2, item), (3, "x")]), "out.dat")
    assert "red" not in str(caught.value)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


TYPED = [
    ("true", pa.bool_(), True),
    ("-7::smallint", pa.int16(), -7),
    ("9007199254740993", pa.int64(), 9007199254740993),
    ("0.1::float8 + 0.2", pa.float64(), 0.1 + 0.2),
    ("'-Infinity'::real", pa.float32(), float("-inf")),
    ("(-1.5)::numeric(8, 2)", pa.decimal128(8, 2), Decimal("-1.50")),
    ("0.125", pa.decimal128(38, 3), Decimal("0.125")),
    ("1e50", pa.string(), str(10**50)),
    ("'NaN'::numeric(8, 2)", pa.string(), "NaN"),
    ("date '2024-02-29'", pa.date32(), date(2024, 2, 29)),
    ("date 'infinity'", pa.string(), "infinity"),
    ("time '01:02:03.5'", pa.time64("us"), time(1, 2, 3, 500_000)),
    ("timestamp '2024-02-29 01:02'", pa.timestamp("us"), datetime(2024, 2, 29, 1, 2)),
    (
        "timestamptz '1900-01-01 1:00+1'",
        pa.timestamp("us", "UTC"),
        datetime(1900, 1, 1, tzinfo=UTC),
    ),
    (r"'\x00ff'::bytea", pa.binary(), b"\x00\xff"),
    ("ARRAY[1, 2]", pa.string(), "{1,2}"),
    ("NULL::int", pa.int32(), None),
    ("NULL::text", pa.string(), None),
    ("NULL::bytea", pa.binary(), None),
]


def test_parquet_keeps_types_whatever_the_settings(export, connection, tmp_path):
    connection.execute("SET DateStyle = German; SET TimeZone = 'Europe/Amsterdam'")
    cells = ", ".join(f"{cell} AS c{number}" for number, (cell, _, _) in enumerate(TYPED))
    export(f"SELECT E'\\uFEFFk' AS id, 'a' AS item, {cells}", "out.parquet")
    key, _, *columns = parquet.read_table(tmp_path / "out.parquet").columns
    assert key.to_pylist() == ["\ufeffk"]
    assert [(column.type, column[0].as_py()) for column in columns] == [row[1:] for row in TYPED]


def test_an_empty_release_gives_empty_files(export, tmp_path):
    for name in "out.csv", "out.dat", "out.parquet":
        assert export("SELECT 1 AS id, 'a' AS item, 1.5 AS n WHERE false", name) == Exported(0)
    assert (tmp_path / "out.csv").read_text() == "id,item,n\n"
    assert (tmp_path / "out.dat").read_text() == ""
    assert parquet.read_table(tmp_path / "out.parquet").column_names == ["id", "item", "n"]


MANY = "SELECT n / 7 AS id, n AS item FROM generate_series(0, 20999) AS n"


def test_no_row_is_lost_between_chunks(export, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "BLOCK_BYTES", 5000)
    for name in "out.csv", "out.dat", "out.parquet":
        assert export(MANY, name) == Exported(21_000)
    items = list(range(21_000))
    assert [int(item) for _, item in read_csv(tmp_path / "out.csv")[1:]] == items
    assert list(map(int, (tmp_path / "out.dat").read_text().split())) == items
    assert parquet.read_table(tmp_path / "out.parquet")["item"].to_pylist() == items


@pytest.mark.parametrize("last", [1, 15_000])
def test_a_failure_in_the_server_leaves_no_file(export, connection, tmp_path, last):
    connection.execute(f"CREATE TEMPORARY TABLE many AS {MANY}; CREATE INDEX ON many (id, item)")
    connection.execute("SET enable_sort = off")
    with pytest.raises((DatabaseError, psycopg.Error), match="division by zero"):
        export(f"SELECT *, 1 / (item - {last}) AS share FROM many", "out.csv")
    assert not list(tmp_path.iterdir())


def test_a_failure_in_the_client_leaves_the_connection_usable(export, connection, monkeypatch):
    class FullDisk:
        writes = 0

        def join(self, pieces):
            self.writes += 1
            if self.writes > 2:
                raise OSError(28, "No space left on device")
            return b""

    monkeypatch.setattr(copying, "BLOCK_BYTES", 100)
    monkeypatch.setattr(csv_file, "_GUARD", FullDisk())
    with pytest.raises(InputError, match="No space left"):
        export(MANY, "out.csv")
    assert connection.execute("SELECT 1").fetchone() == (1,)


def test_an_unknown_format_is_refused(export):
    with pytest.raises(InputError, match=r"\.csv\.gz, \.dat or \.parquet"):
        export(MANY, "out.xlsx")


def test_parquet_without_pyarrow_gives_the_install_command(export, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="uv sync --extra parquet"):
        export(MANY, "out.parquet")
