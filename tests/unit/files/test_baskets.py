import random
from contextlib import suppress
from itertools import combinations

import pytest

from pgveil import limits
from pgveil.errors import InputError
from pgveil.files.reader import item_names, read_lines
from pgveil.job.source import Source
from support.files import groups, read, refusal, write

BASKETS = [["milk", "bread", "tea"], ["jam"], ["milk", "jam"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.dat", "milk bread tea\njam\nmilk jam\n"),
        ("a.dat", " milk  bread tea \r\njam \r\n\r\nmilk jam"),
        ("a.dat", "milk,bread,tea\njam\nmilk,jam\n"),
        ("a.csv", "milk,bread,tea\rjam\rmilk,jam\r"),
        ("a.csv", "\ufeffmilk , bread,tea\n\n jam\n\ufeffmilk,jam\n"),
        ("a.csv", "milk,bread,tea,\njam,,,\n,,,\nmilk,,jam,\n"),
        ("a.csv", "milk;bread;tea\njam\nmilk;jam\n"),
        ("a.csv", "sep=;\nmilk;bread;tea\njam\nmilk;jam\n"),
        ("a.tsv", "milk\tbread\ttea\njam\t\t\nmilk\tjam\t\n"),
        ("a.txt", "milk|bread|tea\njam\nmilk|jam\n"),
        ("a.csv", '"milk" , "bread","tea"\n"jam"\n"milk","jam"\n'),
        ("a.csv", '"milk,bread,tea"\njam\n"milk, jam"\n'),
        ("a.csv", '"milk;bread;tea",,\njam,,\n"milk;jam",,\n'),
        ("a.csv", '"""milk"",""bread"",""tea"""\njam\n"""milk"",""jam"""\n'),
        ("a.csv", "\"['milk', 'bread', 'tea']\"\n['jam']\n\"['milk', 'jam']\"\n"),
    ],
)
def test_baskets_as_they_are_saved(tmp_path, name, text):
    assert read(write(tmp_path, text, name)) == BASKETS


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", "whole milk\nrye bread,tea\n", [["whole milk"], ["rye bread", "tea"]]),
        ("a.csv", '"tea,jam"\nice cream\n', [["tea", "jam"], ["ice cream"]]),
        ("a.csv", "1 2 3\n2 3\n", [["1", "2", "3"], ["2", "3"]]),
        ("a.csv", "Milch 1,5%;Brot;Tee\nTee;Ei\n", [["Milch 1,5%", "Brot", "Tee"], ["Tee", "Ei"]]),
        ("a.dat", '"whole milk" tea\ntea\n', [["whole milk", "tea"], ["tea"]]),
        ("a.dat", "0108775015 7\n007 7\n", [["0108775015", "7"], ["007", "7"]]),
        ("a.dat", "a b\na b\n", [["a", "b"], ["a", "b"]]),
        ("a.dat", "%s #1\n@home b\n", [["%s", "#1"], ["@home", "b"]]),
    ],
)
def test_what_separates_items(tmp_path, name, text, expected):
    assert read(write(tmp_path, text, name)) == expected


def test_items_are_text(tmp_path):
    path = write(tmp_path, 'O\'Brien\'s,"a,b",%s,:x,\\N\nNULL,[red],007,茶,"5"" nail",x;y\n')
    assert read(path) == [
        ["O'Brien's", "a,b", "%s", ":x", "\\N"],
        ["NULL", "[red]", "007", "茶", '5" nail', "x;y"],
    ]


def test_ignored_cells_are_no_items(tmp_path):
    source = Source(file=write(tmp_path, "a,NONE\n NONE\n\nb,a \n"), ignore=["NONE"])
    with read_lines(source) as lines:
        assert [batch.sizes.tolist() for batch in lines.batches] == [[1, 2]]
    assert (lines.items, lines.skipped, lines.key_names) == (["a", "b"], 1, ())


@pytest.mark.parametrize(
    ("text", "keys", "name"),
    [
        (",itemList\n1,a,b\n2,c\n", {}, "transaction_id"),
        ('"","x"\n"1","a,b"\n"2","c"\n', {}, "transaction_id"),
        (",0,1\n1,a,b\n2,c,\n", {}, "transaction_id"),
        (",itemList\n1,a,b\n2,c\n", {"transaction": "transaction_id"}, "transaction_id"),
        ("May\n\nTID;Item 1;Item 2\n1;a;b\n2;c\n3\n", {"transaction": "tid"}, "tid"),
        ('tid,items\n1,"a,b"\n2,c\n', {"transaction": "tid"}, "tid"),
        ("tid,items\n1,a b\n2,c\n", {"transaction": "tid"}, "tid"),
        ("1 a b\n2 c\n", {"transaction": "id", "header": "id"}, "id"),
        (
            "day,id,goods\nMon,1,a/b\nTue,2,c\n",
            {"transaction": "id", "item": "goods", "layout": "baskets", "item_separator": "/"},
            "id",
        ),
    ],
)
def test_baskets_with_ids(tmp_path, text, keys, name):
    source = Source(file=write(tmp_path, text), **keys)
    assert groups(source) == [("1", ["a", "b"]), ("2", ["c"])]
    with read_lines(source) as lines:
        assert lines.key_names == (name,)


def test_spmf_names_may_follow_their_use(tmp_path):
    text = "@CONVERTED_FROM_TEXT\n@ITEM=1=ice cream\n1 2\n# a note\n2\n@ITEM=2=a=b\n"
    source = Source(file=write(tmp_path, text, "a.txt"))
    assert groups(source) == [["ice cream", "a=b"], ["a=b"]]
    assert item_names(source) == {"1": "ice cream", "2": "a=b"}


def test_spmf_comments(tmp_path):
    assert read(write(tmp_path, "# made today, by hand\n1 2\n% more\n3\n")) == [["1", "2"], ["3"]]


NUMBERED_LINES = "".join(f"{n // 3} {n * 37 % 50}\n" for n in range(90))
NUMBERED_BASKETS = "".join(f"{n} {n % 3} {5 + n % 4}\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("order_id,sku\n1,milk\n1,tea\n", "order lines"),
        ("Sales\n\norder_id,sku\n1,milk\n1,tea\n", "order lines"),
        ("Bon;Ware\n1;Milch\n1;Tee\n2;Tee\n", "order lines"),
        ("customer,product\nann,milk\nann,tea\n", "order lines"),
        (",order_id,sku\n0,7,milk\n1,7,tea\n", "order lines"),
        ("1,milk\n1,tea\n2,milk\n", "order lines"),
        ("T1,milk,2\nT1,tea,1\nT2,milk,1\n", "order lines"),
        ("1001,5\n1001,7\n1002,5\n", "order lines"),
        ('ann,"a,b"\nbob,"b,c"\ncy,a\n', "a table"),
        (NUMBERED_LINES, "order lines"),
        ("milk,tea\n1,0\n0,1\n", "one-hot"),
        ("a,b,c\n1,0,1\n0,1,1\n", "one-hot"),
        (",milk,tea\n0,True,False\n1,False,True\n", "one-hot"),
        ("id,milk,tea,jam\nA,x,,x\nB,,x,\n", "one-hot"),
        ("milk,tea,jam\n2,0,0\n0,0,3\n", "one-hot"),
        ("1,0,1\n0,0,1\n1,1,0\n", "one-hot"),
        ("Item 1,Item 2\nmilk,tea\njam,\n", "below a header"),
        ("items\nmilk,tea\njam\n", "below a header"),
        ("0,1,2\nmilk,tea,jam\njam,,\n", "below a header"),
        ("1,milk,tea\n2,jam\n3,tea,jam\n", "start with an id"),
        (NUMBERED_BASKETS, "start with an id"),
        ("May sales\n\n" + "milk,tea\njam\n" * 4, "or a title"),
        ("# Exported: today\nmilk,tea\n", "or a title"),
        ("2,milk,tea\n1,jam\n3,tea,jam,oats\n1,tea\n", "such as their size"),
        ("Sale,,Goods\nnumber,day,what\n1,1/5/26,tea\n1,1/5/26,jam\n", "order lines"),
        ("milk,tea\njam,nan\n", "source.null = ['nan']"),
        ("{milk,tea}\n{tea,jam}\n", "between brackets"),
        ("a;b,c\nd,e;f\n", "source.separator"),
        ("1 2\n3,4\n", "source.separator"),
        ("whole milk\nrye bread\n", "source.separator"),
        ('"beer crisps"\n"beer gin"\n', "source.item_separator"),
        ('"a,b"\nc,d\n', "line 2: this row has several cells"),
        ("a,b\nb,c\na,c\na;b\n", "joins items"),
        ('a,b\nb,c\n"a,b"\n', "joins items"),
        ('a,b\nc,"d\ne,f\n', "line 2: a quote"),
        ('a,b\nc,"d', "line 2: a quote"),
        ('a,b\n"c,d\ne,f,g"\n', "line 2: a quote"),
        ("@ITEM=1=a\n1 2\n", "line 2: an item has no @ITEM"),
        ("@ITEM=1=a\n@ITEM=1=b\n1\n", "line 2: an @ITEM number"),
    ],
)
def test_doubtful_files_are_refused(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,sku,quantity\n1,milk,2\n2,tea,3\n", "source.item"),
        ("id,sku\n1,milk\n1,tea\n", "source.item"),
        ("sku,id\nmilk,1\n", "source.item"),
        ("id,milk,tea\n7,1,0\n8,0,1\n", "one-hot"),
    ],
)
def test_an_id_column_does_not_make_a_table_baskets(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path, text), transaction="id")


def test_the_job_settles_doubts(tmp_path):
    path = write(tmp_path, "1,milk\n1,tea\n2,milk\n")
    assert read(path, layout="baskets")[0] == ["1", "milk"]
    assert read(path, skip=2) == [["2", "milk"]]
    assert read(write(tmp_path, '"a,b"\nc,d\n'), item_separator="") == [["a,b"], ["c", "d"]]
    assert read(write(tmp_path, "a,b c\n"), separator=" ") == [["a,b", "c"]]


def test_a_change_of_separator_far_down_is_refused_without_naming_items(tmp_path):
    path = write(tmp_path, "gin tonic\n" * 9000 + "gin, tonic\n", "a.dat")
    with pytest.raises(InputError, match="joins items") as caught:
        read(path)
    assert "gin" not in str(caught.value).replace(str(path), "")
    assert "gin," in caught.value.named


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.slow
def test_plain_baskets_are_never_refused(tmp_path, separator):
    rng = random.Random(1)
    alphabets = ["ABCDEF", "tfxyn", "0123456", [f"item{n}" for n in range(9)], ["date", "basket"]]
    files = [
        [[str(2 * n + rng.randint(1, 2)) for n in range(30)] for _ in range(300)],
        [list(map(str, pair)) for pair in combinations(range(15), 2)],
    ]
    for _ in range(300):
        items = list(rng.choice(alphabets))
        size = rng.choice([None, 1, 2])
        count = rng.choice([1, 3, 6, 40])
        files.append([rng.sample(items, size or rng.randint(1, len(items))) for _ in range(count)])
    for baskets in [*files, sorted(files[0])]:
        text = "".join(separator.join(basket) + "\n" for basket in baskets)
        assert read(write(tmp_path, text, "a.txt")) == baskets


@pytest.mark.parametrize("name", ["a.csv", "a.dat"])
@pytest.mark.slow
def test_a_growing_file_reads_the_same_or_is_refused(tmp_path, name):
    rng = random.Random(2)
    rows = ["a", "a b", "whole milk", "a,b", "a;b", "1,5;c;d", '"a,b"', '"a,b",c', "1 2", ",a", "1"]
    compared = 0
    for _ in range(400):
        text, before = "", []
        for row in rng.choices(rows, k=4):
            text += row + "\n"
            with suppress(InputError):
                after = read(write(tmp_path, text, name))
                assert after[: len(before)] == before, text
                compared += bool(before)
                before = after
    assert compared > 200


def test_limits(tmp_path):
    longest = "x" * limits.ITEM_LENGTH
    assert read(write(tmp_path, f"a,{longest}\n")) == [["a", longest]]
    assert "line 2: an item is over the limit" in refusal(write(tmp_path, f"a,b\na,{longest}x\n"))
    largest = ",".join(f"p{n}" for n in range(limits.BASKET_SIZE))
    assert len(read(write(tmp_path, f'"{largest}"'))[0]) == limits.BASKET_SIZE
    assert len(read(write(tmp_path, f"{largest}\n" * 2))[1]) == limits.BASKET_SIZE
    assert "line 2: a transaction is over" in refusal(write(tmp_path, f"a,b\n{largest},q\n"))


def test_only_order_lines_have_columns_to_release(tmp_path):
    source = Source(file=write(tmp_path, "a,b\n"))
    with pytest.raises(InputError, match=r"release\.columns"), read_lines(source, ["quantity"]):
        pass
