import datetime
import gzip
import sys
from pathlib import Path

import pytest

from pgveil.files.formats.text import LINE_LENGTH
from pgveil.files.guessing.guess import guess_file
from pgveil.job.source import Source
from support.files import ORDER_LINES, parquet, read, refusal, workbook, write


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
