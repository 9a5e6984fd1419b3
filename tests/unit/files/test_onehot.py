import pytest

from pgveil.files.reader import read_lines
from pgveil.job.source import Source
from support.files import read, refusal, write


@pytest.mark.parametrize(
    "text",
    [
        "milk,tea,jam\n1,0,1\n0,1,0\n",
        "milk;tea;jam\r\nTRUE;FALSE; true\r\n\r\nFalse;True;False\r\n",
        "Sales, May\n\nmilk,tea,jam\n1.0,0.0,1.0\n0.0,1.0,0.0\n",
        "milk,tea,jam\n2,0.0e+00,0.5\n0,1.0e+00,0\n",
        "milk,tea,jam\nx,,x\n,x,\n",
    ],
)
def test_matrices_as_they_are_saved(tmp_path, text):
    assert read(write(tmp_path, text), layout="onehot") == [["milk", "jam"], ["tea"]]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (",a,b\n0,1,1\n1,0,1\n", {}),
        ("Unnamed: 0,a,b\n0,1,1\n1,0,1\n", {}),
        ("a,ID,b\n1,0,1\n0,1,1\n", {"transaction": "id"}),
        (",day,a,b\n0,Mon,1,1\n1,Tue,NA,1\n", {"ignore": ["day", "NA"]}),
    ],
)
def test_an_id_column_is_no_item(tmp_path, text, keys):
    assert read(write(tmp_path, text), layout="onehot", **keys) == [("0", ["a", "b"]), ("1", ["b"])]


def test_rows_and_columns_of_noughts_do_not_count(tmp_path):
    source = Source(file=write(tmp_path, "a,b\n0,0\n0,1\n"), layout="onehot")
    with read_lines(source) as lines:
        assert [batch.sizes.tolist() for batch in lines.batches] == [[1]]
    assert (lines.items, lines.skipped) == (["b"], 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,0\n0,-2\n", "line 3: a cell of a one-hot matrix"),
        ("a,b\n1,0\n0,maybe\n", "line 3: a cell of a one-hot matrix"),
        ("id,a,b\n7,1,0\n", "source.transaction"),
        (",a,b\n0,1,0\n1,1,1\nTotal,2,1\n", "line 4: this is a row of totals"),
        ("a,b,a\n1,0,1\n", "same name"),
        ("a,,b\n1,0,1\n", "column 2 has no name"),
        ("a,b,c\n1,0,1\n1,0\n", "line 3: the header names 3 columns"),
        ("1,0\n0,1\n1,1\n", "source.header"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path, text), layout="onehot")
