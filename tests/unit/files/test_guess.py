import pytest

from pgveil.files.guessing.guess import guess_columns, guess_file
from support.files import groups, write

PLAIN = [["milk", "tea"], ["jam"], ["tea"]]
KEYED = list(zip("123", PLAIN, strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("milk,tea\njam\ntea\n", PLAIN),
        ('"milk,tea"\njam\ntea\n', PLAIN),
        ("Item 1;Item 2\nmilk;tea\njam;\ntea;\n", PLAIN),
        ("items\nmilk tea\njam\ntea\n", PLAIN),
        ("milk,tea,jam\n1,1,0\n0,0,1\n0,1,0\n", PLAIN),
        ("@ITEM=1=milk\n@ITEM=2=tea\n@ITEM=3=jam\n1 2\n3\n2\n", PLAIN),
        (",itemList\n1,milk,tea\n2,jam\n3,tea\n", KEYED),
        ("May\n,itemList\n1,milk,tea\n2,jam\n3,tea\n", KEYED),
        ("1,milk,tea\n2,jam\n3,tea\n", KEYED),
        ("tid,items\n1,milk,tea\n2,jam\n3,tea\n", KEYED),
        ('tid,items\n1,"milk,tea"\n2,jam\n3,tea\n', KEYED),
        ("id,milk,tea,jam\n1,1,1,0\n2,0,0,1\n3,0,1,0\n", KEYED),
        ("Sales, May\n\nBon;Ware;Preis\n1;milk;1,5\n1;tea;2,5\n2;jam;1,5\n3;tea;2,5\n", KEYED),
        (",order_id,sku\n0,1,milk\n1,1,tea\n2,2,jam\n3,3,tea\n", KEYED),
        ('1,"milk,tea"\n2,"jam,tea"\n', [("1", ["milk", "tea"]), ("2", ["jam", "tea"])]),
        ("1,milk\n1,tea\n2,jam\n3,tea\n", KEYED),
    ],
)
def test_the_guess_reads_the_file(tmp_path, text, expected):
    source, _ = guess_file(write(tmp_path, text, "a.txt"))
    assert groups(source) == expected


def test_other_columns_are_listed(tmp_path):
    source, others = guess_file(write(tmp_path, "Order No;Qty;SKU;Price\n1;2;a;1,5\n1;1;b;2\n"))
    assert (source.transaction, source.item, source.separator) == (("Order No",), "SKU", ";")
    assert others == ("Qty", "Price")


def test_a_guess_leaves_the_checks_on(tmp_path):
    source, _ = guess_file(write(tmp_path, "1 2\n3\n", "a.dat"))
    assert (source.layout, source.separator) == (None, None)


@pytest.mark.parametrize(
    ("names", "keys", "item"),
    [
        ("Member_number Date itemDescription", ("Member_number", "Date"), "itemDescription"),
        ("Description InvoiceDate CustomerID InvoiceNo StockCode", ("InvoiceNo",), "StockCode"),
        ("id order_line_id order_id item_id product_id", ("order_id",), "product_id"),
        ("Date Time Transaction Item", ("Transaction",), "Item"),
    ],
)
def test_columns_by_name(names, keys, item):
    assert guess_columns(names.split(), []) == (keys, item)


def test_columns_by_value():
    rows = [[str(n), f"{n}.5", "abc"[n % 3], str(n // 2), str(n // 6)] for n in range(12)]
    assert guess_columns(["rad", "cena", "zbozi", "doklad", "pokladna"], rows) == (
        ("doklad",),
        "zbozi",
    )
