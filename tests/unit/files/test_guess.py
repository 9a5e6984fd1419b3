import pytest

from pgveil.files.guessing.guess import guess_file
from pgveil.job.source import Source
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
    [guess] = guess_file(Source(file=write(tmp_path, text, "a.txt")), whole=True)
    assert groups(guess.source) == expected
