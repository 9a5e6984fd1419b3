import pytest
from pydantic import ValidationError

from pgveil.job.source import Source

TABLE = {"table": "lines", "transaction": "id", "item": "sku"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "exactly one"),
        ({**TABLE, "file": "a"}, "exactly one"),
        ({**TABLE, "table": " "}, "empty"),
        ({"query": "select 1", "item": "sku"}, "both transaction and item"),
        ({**TABLE, "separator": ";"}, "separator applies only to a file"),
        ({**TABLE, "item": "id"}, "same column twice"),
        ({"file": "a", "transaction": ""}, "empty"),
        ({"file": "a", "item": "sku"}, "both transaction and item"),
        ({"file": "a", "layout": "onehot", "item": "sku"}, "Remove item"),
        ({"file": "a", "layout": "onehot", "item_separator": ","}, "only to baskets"),
        ({"file": "a", "header": ["id"]}, "which is the transaction"),
        ({"file": "a", "separator": "tab"}, "one character"),
        ({"file": "a", "encoding": "base64"}, "not a text encoding"),
    ],
)
def test_keys_that_do_not_fit(keys, cause):
    with pytest.raises(ValidationError, match=cause):
        Source(**keys)


def test_short_spellings():
    assert Source(**TABLE, ignore=[0, "NONE"]).ignore == ("0", "NONE")
    assert Source(file="a", separator=r"\t").separator == "\t"
