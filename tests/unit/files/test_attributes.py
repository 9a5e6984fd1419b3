import pytest

from pgveil.files.rules.patterns import read_rules
from support.files import read, refusal, write


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("id,sky,wind\n0,sun,TRUE\n,fog,TRUE\n1, rain ,\n", {"transaction": "id"}),
        (",sky,wind\n0,sun,TRUE\n1,rain,nan\n", {"null": "nan"}),
        (",sky,day,wind\n0,sun,Mon,TRUE\n1,rain,Tue,?\n", {"ignore": ["day", "?"]}),
        (",sky,wind\n0,sun,TRUE\n1,rain,FALSE\n", {"ignore": "wind=FALSE"}),
    ],
)
def test_each_cell_is_an_item_with_its_column(tmp_path, text, keys):
    found = read(write(tmp_path, text), layout="attributes", **keys)
    assert found == [("0", ["sky=sun", "wind=TRUE"]), ("1", ["sky=rain"])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sky,wind\nsun\n", "line 2: the header names 2 columns"),
        ("sky,sky\nsun,fog\n", "same name"),
        ("sky,,wind\nsun,x,no\n", "column 2 has no name"),
        ("sky,wind\nsun,no\nfog," + "x" * 500, "line 3: an item is over the limit"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path, text), layout="attributes")


def test_wekas_rules_keep_every_value(tmp_path):
    path = write(tmp_path, "1. sky=sun 4 ==> wind=TRUE 4    <conf:(1)>\n")
    assert read_rules(path, attributes=True).patterns == [(1, ("sky=sun", "wind=TRUE"))]
