import datetime
import gzip
import json
import subprocess
import sys
import uuid
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pgveil.errors import InputError
from pgveil.files.formats.text import LINE_LENGTH
from pgveil.files.guessing.guess import guess_file
from pgveil.files.guessing.settle import settle
from pgveil.files.reader import read_lines, read_settled
from pgveil.job.source import Source
from support.files import ORDER_LINES, groups, parquet, read, refusal, workbook, write


def test_gzip(tmp_path):
    data = gzip.compress(b"whole milk\ntea,jam\n")
    assert read(write(tmp_path, data, "a.csv.gz")) == [["whole milk"], ["tea", "jam"]]
    assert "whole copy" in refusal(write(tmp_path, data[:-9], "a.csv.gz"))


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_other_encodings_must_be_named(tmp_path, encoding):
    path = write(tmp_path, "a,b\nčaj,b\n".encode(encoding))
    assert "source.encoding" in refusal(path)
    assert read(path, encoding=encoding) == [["a", "b"], ["čaj", "b"]]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"a,b\n" * 20_000 + b"\xe8aj\n", "a.csv", "line 20001: this is not utf-8"),
        (b"a,b\r\nc\0,d\r\n", "a.csv", "line 2: PostgreSQL cannot store a NUL"),
        (b"", "a.csv", "empty"),
        (b"\xef\xbb\xbf \n,,\n", "a.csv", "empty"),
        (b"a,b\n", "a.gz", "cannot be read"),
        (b"a,b\n", "a.xlsx", "not a workbook"),
        (b"a,b\n", "a.parquet", "not a readable Parquet"),
    ],
    ids=range(7),
)
def test_unreadable_files(tmp_path, content, name, cause):
    assert cause in refusal(write(tmp_path, content, name))


def test_an_endless_line_is_refused(tmp_path):
    path = write(tmp_path, "a b\n" + "a " * LINE_LENGTH, "a.dat")
    assert "line 2: a line is over the limit" in refusal(path)


def test_paths_that_are_no_files(tmp_path):
    assert "no such file" in refusal(tmp_path / "a.csv")
    assert "folder" in refusal(tmp_path)


def test_a_file_that_may_not_be_read(tmp_path, monkeypatch):
    def deny(*_):  # root may read a file of any mode
        raise PermissionError(13, "Permission denied")

    path = write(tmp_path, "a,b\n")
    monkeypatch.setattr(Path, "open", deny)
    assert "Permission denied" in refusal(path)


@pytest.mark.parametrize(("module", "extra"), [("python_calamine", "xlsx"), ("pyarrow", "parquet")])
def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"uv sync --extra {extra}" in refusal(write(tmp_path, "", f"a.{extra}"))


def test_workbook_cells_read_as_they_show(tmp_path):
    day = datetime.date(2024, 5, 1)
    rows = [[], [None, "May"], [], [None, "Day", "SKU"], [None, day, 7.0], [None, day, "007"]]
    path = workbook(tmp_path, Notes=[["hello"]], Sales=rows)
    assert read(path, transaction="day", item="sku") == [("2024-05-01", ["7", "007"])]


def test_workbook_baskets_and_matrix(tmp_path):
    path = workbook(
        tmp_path,
        Ragged=[["a", 1.5], [], ["c"]],
        Packed=[["a,b"], ["c"]],
        Matrix=[[None, "a", "b"], [1, True, False]],
    )
    assert "source.sheet" in refusal(path)
    assert "Ragged, Packed, Matrix" in refusal(path, sheet="Other")
    assert read(path, sheet="Ragged") == [["a", "1.5"], ["c"]]
    assert read(path, sheet="Packed") == [["a", "b"], ["c"]]
    assert read(path, sheet="Matrix", layout="onehot") == [("1", ["a"])]


def test_workbook_faults_give_the_row(tmp_path):
    path = workbook(tmp_path, Sales=[[], [], ["a", "b"], ["a", "x" * 501]])
    assert "line 4" in refusal(path)
    assert "empty" in refusal(workbook(tmp_path))


def test_parquet_order_lines(tmp_path):
    barcode = 4006381333931.0
    path = parquet(
        tmp_path, Order_ID=[1, 1, None, 2], sku=[barcode, 7.0, 8.0, None], other=[{"a": 1}] * 4
    )
    assert read(path, **ORDER_LINES) == [("1", ["4006381333931", "7"])]
    assert "NUL" in refusal(parquet(tmp_path, order_id=[1], sku=["a\0"]), **ORDER_LINES)


def test_parquet_baskets_and_matrix(tmp_path):
    lists = [["a", "b"], ["c"]]
    assert read(parquet(tmp_path, goods=lists)) == lists
    path = parquet(tmp_path, id=[7, 8], goods=lists)
    assert read(path, transaction="id") == [("7", ["a", "b"]), ("8", ["c"])]
    assert [g.source.transaction for g in guess_file(Source(file=path), whole=True)] == [("id",)]
    path = parquet(tmp_path, a=[True, False], b=[True, True])
    assert read(path, layout="onehot") == [["a", "b"], ["b"]]
    assert "one-hot" in refusal(path)
    assert "order lines" in refusal(parquet(tmp_path, order_id=[1, 1], sku=["a", "b"]))


def released(path, columns, **options):
    source = settle(Source(file=path, **ORDER_LINES))
    with read_settled(source, columns, **options) as lines:
        [batch] = lines.batches
    return batch.keys[0], batch.columns


def test_parquet_numbers_read_as_they_were_written(tmp_path):
    amounts = pa.array([Decimal(0), Decimal("1.5")], pa.decimal128(38, 10))
    price = pa.array([19.99, 3.0], pa.float32())
    path = parquet(tmp_path, order_id=amounts, sku=["a", "b"], price=price, discount=amounts)
    decimals = ["0.0000000000", "1.5000000000"]
    assert released(path, ["price", "discount"]) == (decimals, [["19.99", "3"], decimals])
    # The ledger of a job that is already published knows its keys as they were first spelt.
    keys, columns = released(path, ["discount"], inherited=True)
    assert keys[0].endswith("E-10") and columns == [decimals]


def test_parquet_uuids_and_nested_columns(tmp_path):
    pytest.importorskip("pyarrow", "21", "older versions read UUIDs, but cannot write them")
    key = uuid.UUID(int=2**127 + 5)
    order_id = pa.array([key.bytes] * 2, pa.uuid())
    path = parquet(
        tmp_path, order_id=order_id, sku=["a", "b"], raw=[b"\xff", b"x"], m=[{"a": 1}] * 2
    )
    assert released(path, ["raw"]) == ([str(key)], [["\\xff", "x"]])
    [guess] = guess_file(Source(file=path), whole=True)
    assert guess.source.named_columns == ("order_id", "sku")


def test_parquet_nanoseconds_need_no_pandas(tmp_path):
    stamps = pa.array(
        [1_700_000_000_123_456_789, 1_700_000_000 * 10**9, -1], pa.timestamp("ns", "UTC")
    )
    path = parquet(tmp_path, order_id=stamps, sku=["a", "b", "c"])
    script = (
        "import sys, json, pathlib\n"
        "from pgveil.files.product_list import read_table\n"
        "print(json.dumps(read_table(pathlib.Path(sys.argv[1]), 'utf-8')[1]))"
    )
    write(tmp_path, "raise ImportError", "pandas.py")
    rows = json.loads(subprocess.check_output([sys.executable, "-c", script, path], cwd=tmp_path))
    assert [row[0] for row in rows] == [str(stamp) for stamp in stamps.to_pandas()]
    assert rows[0][0] == "2023-11-14 22:13:20.123456789+00:00"


def test_parquet_as_pandas_writes_it(tmp_path):
    frame = pd.DataFrame({"order_id": [1, 1, 2], "sku": pd.Categorical(["a", "b", "a"])}, [5, 3, 9])
    frame.to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", **ORDER_LINES) == [("1", ["a", "b"]), ("2", ["a"])]


def test_parquet_as_spark_writes_it(tmp_path):
    folder = tmp_path / "orders.parquet"
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    for part, year in enumerate([2026, 9999]):
        table = pa.table({"order_id": [part], "sku": ["a"], "at": [datetime.datetime(year, 1, 2)]})
        pq.write_table(table, folder / f"part-{part}.parquet", flavor="spark", store_schema=False)
    assert released(folder, ["at"]) == (
        ["0", "1"],
        [["2026-01-02 00:00:00", "9999-01-02 00:00:00"]],
    )
    (folder / "day=1").mkdir()
    assert "unpartitioned" in refusal(folder, **ORDER_LINES)


def test_a_parquet_list_may_stand_among_other_columns(tmp_path):
    path = parquet(tmp_path, goods=[["a", "b"], ["c"]], order_id=[7, 8], paid=[1.5, 2.5])
    [guess] = guess_file(Source(file=path), whole=True)
    expected = [("7", ["a", "b"]), ("8", ["c"])]
    assert groups(guess.source) == expected
    assert read(path, transaction="order_id", item="goods", layout="baskets") == expected


ATTRIBUTES = "% A note\n@RELATION shop\n@attribute tea {0}\n@attribute 'Ann\\'s jam' {0}\n@DATA\n"


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("{ t}", "t,t\n% more\n?, 't' % and more\n"),
        ("{no,yes}", "yes,yes,{2}\nno,yes\n"),
        ("numeric", "2 1\n0 3\n0 0\n"),
        ("{0,1}", "{0 1, 1 1}\n{}\n{1 1}\n"),
        ("numeric", "{0 2,1 1}\n{1 3}, {5}\n{}\n"),
        ("{t}", "{0 t, 1 t}\n{1 t}\n"),
        ("{t,f}", "{0 t, 1 t}\n{0 f}\n"),
    ],
)
def test_arff_dense_and_sparse(tmp_path, kind, data):
    path = write(tmp_path, ATTRIBUTES.format(kind) + data, "a.arff")
    [guess] = guess_file(Source(file=path), whole=True)
    assert groups(guess.source) == [["tea", "Ann's jam"], ["Ann's jam"]]


@pytest.mark.parametrize("row", ["t", "{2 t}", "{0 t", "{0}"])
def test_an_arff_row_must_fit_the_attributes(tmp_path, row):
    path = write(tmp_path, ATTRIBUTES.format("{t}") + row, "a.arff")
    assert "line 6: this row does not fit" in refusal(path, layout="onehot")


def test_spmf_utilities_are_no_items(tmp_path):
    text = "1 2 3:12:4 5 3\n2:-6:-6\n"
    assert read(write(tmp_path, text, "a.txt")) == [["1", "2", "3"], ["2"]]
    assert read(write(tmp_path, "@ITEM=1=a\n@ITEM=2=b\n1 2:9:4 5\n", "a.txt")) == [["a", "b"]]


def test_a_nul_matters_only_in_a_cell_that_is_read(tmp_path):
    path = write(tmp_path, "order_id,sku,note\n1,a,\0\n")
    assert read(path, **ORDER_LINES) == [("1", ["a"])]
    assert "line 2: PostgreSQL cannot store a NUL" in refusal(path, transaction="note", item="sku")
    with pytest.raises(InputError, match="NUL"):
        released(path, ["note"])


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ('order_id,sku\n1,"5\\" nail"\n', {"quoting": "backslash"}, "source.quoting"),
        ('order_id\tsku\n1\t"Fine" nail\n', {"quoting": "none"}, "source.quoting"),
        ("order_id,sku\n1,nail\n\\N,saw\n", {"null": ["\\N"]}, "source.null = ['\\N']"),
        ("order_id,sku\n1,nail\n1,NA\n", {"null": ["NA"]}, "source.null = ['NA']"),
    ],
)
def test_quoting_and_null_markers_must_be_settled(tmp_path, text, keys, cause):
    path = write(tmp_path, text)
    assert cause in refusal(path, **ORDER_LINES)
    [(key, [item])] = read(path, **ORDER_LINES, **keys)
    assert (key, item[-4:]) == ("1", "nail")


def test_a_marker_may_be_an_item_and_is_null_in_a_released_column(tmp_path):
    path = write(tmp_path, "order_id,sku,n\n1,NA,\\N\n")
    assert read(path, **ORDER_LINES, null=[]) == [("1", ["NA"])]
    with read_lines(Source(file=path, **ORDER_LINES, null="\\N"), ["n"]) as lines:
        assert [batch.columns for batch in lines.batches] == [[[None]]]
