import pytest

from pgveil import limits
from pgveil.files.layouts import batches
from pgveil.files.reader import read_lines
from pgveil.job.source import Source
from support.files import ORDER_LINES, read, refusal, write


@pytest.mark.parametrize(
    "text",
    [
        "order_id,sku\n1,milk\n1,tea\n2,milk\n",
        "\ufeff Order_ID ; SKU ;price\r\n1; milk ;1,5\r\n\r\n;;\r\n1;tea;2,5\r\n 2 ;milk;1,5",
        "Sales, May\nby order_id\n\nsku\torder_id\nmilk\t1\ntea\t1\nmilk\t2\n",
        "order_id sku\n1 milk\n1 tea\n2 milk\n",
        ",order_id,sku,,\n0,1,milk,,\n1,1,tea\n2,2,milk,\n",
        'order_id,note,sku\n1,"two\nlines, ""quoted""",milk\n1,5" nail,tea\n2,,"milk" \n',
    ],
)
def test_order_lines_as_they_are_saved(tmp_path, text):
    assert read(write(tmp_path, text), **ORDER_LINES) == [("1", ["milk", "tea"]), ("2", ["milk"])]


def test_a_key_of_two_columns_need_not_be_grouped(tmp_path):
    path = write(tmp_path, "day,member,sku\nMon,01,a\nMon,01,b\nTue,01,a\nMon,01,c\n")
    assert read(path, transaction=["member", "day"], item="sku") == [
        ("01", "Mon", ["a", "b"]),
        ("01", "Tue", ["a"]),
        ("01", "Mon", ["c"]),
    ]


def test_the_job_may_supply_the_header(tmp_path):
    path = write(tmp_path, "1,a\n1,b\n")
    assert read(path, header=["order_id", "sku"], **ORDER_LINES) == [("1", ["a", "b"])]


def test_released_columns_stay_with_their_lines(tmp_path):
    text = "ORDER_ID,SKU,Qty\n1,a, 2\n1,,9\n,b,9\n\n1,a,\n2,NONE,9\n3,b,-1\n"
    source = Source(file=write(tmp_path, text), ignore="NONE", **ORDER_LINES)
    with read_lines(source, ["qty"]) as lines:
        [batch] = lines.batches
    assert batch.columns == [["2", None, "-1"]]
    assert [lines.items[code] for code in batch.items] == ["a", "a", "b"]
    assert (lines.key_names, lines.item_name, lines.column_names) == (
        ("order_id",),
        "sku",
        ("qty",),
    )
    assert (lines.skipped, lines.progress) == (3, 1)


def test_an_item_of_skipped_rows_alone_is_not_in_the_source(tmp_path):
    source = Source(file=write(tmp_path, "order_id,sku\n,Total\n1,a\n"), **ORDER_LINES)
    with read_lines(source) as lines:
        list(lines.batches)
    assert lines.items == ["a"]


def test_no_group_or_cell_is_cut_between_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_LINES", 3000)
    rows = "".join(f'{n // 7},p{n % 7},"{n}\n\n."\n' for n in range(21_000))
    source = Source(file=write(tmp_path, "order_id,sku,note\n" + rows), **ORDER_LINES)
    with read_lines(source, ["note"]) as lines:
        found, progress = zip(*((batch, lines.progress) for batch in lines.batches), strict=True)
    assert len(found) > 3
    assert progress[0] < progress[1] < progress[-1] == 1
    assert [key for batch in found for key in batch.keys[0]] == [str(n) for n in range(3000)]
    assert {size for batch in found for size in batch.sizes} == {7}
    notes = [note for batch in found for note in batch.columns[0]]
    assert notes == [f"{n}\n\n." for n in range(21_000)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("order id,sku\n1,a\n", 'no column "order_id". Did you mean "order id"?'),
        ("1,a\n1,b\n", "source.header"),
        ("order_id,sku,sku\n1,a,b\n", '2 columns "sku"'),
        ("order_id,sku\n1,a\n\n2,b,c\n", "line 4: the header names 2 columns"),
        ("order_id,sku,qty\n1,a,1\nb,1\n", "line 3: the header names 3 columns"),
        ('order_id,sku,note\n1,a,"x\n2,b,y\n', "line 2: a quote"),
        ('order_id,sku,note\n1,a,"x\n2,b,"y"\n3,c,z\n', "line 2: a quote"),
        ('order_id,sku,note\n1,a,"x\n2,b,5"\n3,c,z\n', "line 2: a quote"),
        ('order_id,sku\n1,"a,b"\n2,"b,c"\n3,a\n', "packed baskets"),
        ("order_id,sku\n", "no row has both"),
        ("order_id,sku\n1,a\n" + "9" * 501 + ",a\n", "line 3: a transaction's id is over"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path, text), **ORDER_LINES)


def test_a_transaction_has_a_size_limit(tmp_path):
    path = write(tmp_path, "order_id,sku\n" + "1,a\n" * (limits.BASKET_SIZE + 1))
    assert "over the limit of 100,000 items" in refusal(path, **ORDER_LINES)
