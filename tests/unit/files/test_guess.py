"""What `init` makes of a file that it is told nothing about."""

import csv
import io
import itertools
import random

import pytest

from pgveil.errors import InputError
from pgveil.files.guessing.readings import file_readings
from pgveil.job.source import Source
from pgveil.operations.init import init
from support.files import groups, refusal, workbook, write

PLAIN = [["milk", "tea"], ["jam"], ["tea"], ["jam", "tea", "milk"]]
KEYED = list(zip("1234", PLAIN, strict=True))


def only(path, **keys):
    [reading] = file_readings(Source(file=path).with_keys(**keys))
    assert not reading.doubt
    return reading


def rivals(path, key):
    found = file_readings(Source(file=path))
    return [(getattr(one.source, key), one.preview.transactions) for one in found]


def as_text(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("milk,tea\njam\ntea\njam,tea,milk\n", PLAIN),
        ('"milk,tea"\njam\ntea\n"jam,tea,milk"\n', PLAIN),
        ("Item 1;Item 2;Item 3\nmilk;tea;\njam;;\ntea;;\njam;tea;milk\n", PLAIN),
        ("items\nmilk tea\njam\ntea\njam tea milk\n", PLAIN),
        ("@ITEM=1=milk\n@ITEM=2=tea\n@ITEM=3=jam\n1 2\n3\n2\n3 2 1\n", PLAIN),
        ("['milk' 'tea']\n['jam']\n['tea']\n['jam' 'tea' 'milk']\n", PLAIN),
        ("['milk', 'tea']\n['jam']\n['tea']\n['jam', 'tea', 'milk']\n", PLAIN),
        ("[milk, tea]\n[jam]\n[tea]\n[jam, tea, milk]\n", PLAIN),
        ("milk,tea,nan\njam,nan,nan\ntea,nan,nan\njam,tea,milk\n", PLAIN),
        ("Count,P1,P2,P3\n2,milk,tea,\n1,jam,,\n1,tea,,\n3,jam,tea,milk\n", PLAIN),
        ("P1,P2,P3,N\nmilk,tea,,2\njam,,,1\ntea,,,1\njam,tea,milk,3\n", PLAIN),
        ("2 milk tea\n1 jam\n1 tea\n3 jam tea milk\n", PLAIN),
        ("1/5/26,milk,tea\n1/5/26,jam\n2/5/26,tea\n2/5/26,jam,tea,milk\n", PLAIN),
        ('day,goods\n1/5/26,"milk,tea"\n1/5/26,jam\n2/5/26,tea\n2/5/26,"jam,tea,milk"\n', PLAIN),
        (",itemList\n1,milk,tea\n2,jam\n3,tea\n4,jam,tea,milk\n", KEYED),
        ("May\n,itemList\n1,milk,tea\n2,jam\n3,tea\n4,jam,tea,milk\n", KEYED),
        ("1,milk,tea\n2,jam\n3,tea\n4,jam,tea,milk\n", KEYED),
        ("tid,items\n1,milk,tea\n2,jam\n3,tea\n4,jam,tea,milk\n", KEYED),
        ('tid,items\n1,"milk,tea"\n2,jam\n3,tea\n4,"jam,tea,milk"\n', KEYED),
        ('1,"milk,tea"\n2,jam\n3,tea\n4,"jam,tea,milk"\n', KEYED),
        ("n,tid,A1,A2,A3\n2,1,milk,tea,\n1,2,jam,,\n1,3,tea,,\n3,4,jam,tea,milk\n", KEYED),
        ('tid,who,items\n1,a,"[milk, tea]"\n2,b,[jam]\n3,a,[tea]\n4,c,"[jam, tea, milk]"\n', KEYED),
    ],
)
def test_baskets(tmp_path, text, expected):
    assert groups(only(write(tmp_path, text, "a.txt")).source) == expected


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        ("jam,tea,milk\n0,1,1\n1,0,0\n0,1,0\n1,1,1\n", ()),
        ("jam,tea,milk\n0,3,2\n1,0,0\n0,12,0\n2,1,1\n", ()),
        ("jam,tea,milk\n,1.5,2\n1,,\n,1,\n2,1,1\n", ()),
        ("jam,tea,milk\nNA,1,1\n1,NA,NA\nNA,1,NA\n1,1,1\n", ()),
        ("Bon,jam,tea,milk\n1,0,4,1\n2,1,0,0\n3,0,2,0\n4,1,7,1\n", ()),
        ("jam,tea,milk,n\n0,1,1,2\n1,0,0,1\n0,1,0,1\n1,1,1,3\n", ("n",)),
        ("jam,tea,milk,sum\n0,1,1,2.5\n1,0,0,1.25\n0,1,0,1.5\n1,1,1,3.75\n", ("sum",)),
    ],
)
def test_matrices(tmp_path, text, unused):
    reading = only(write(tmp_path, text))
    assert [set(basket.items) for basket in reading.preview.first] == list(map(set, PLAIN))
    assert reading.unused == unused


LINES = [(key, item) for key, items in KEYED for item in items]


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("Sales, May\n\nBon;Ware;Preis\n", "{key};{item};{n},5\n"),
        (",order_id,sku\n", "{n},{key},{item}\n"),
        ("", "{key},{item}\n"),
        ("Sale,,Goods,\nnumber,day,what,pieces\n", "{key},2026-05-0{key},{item},1\n"),
        ("Sale,Sale,Goods,Goods\nnumber,day,what,pieces\n", "{key},2026-05-0{key},{item},1\n"),
        ("Store:,7\nPrinted:,2026-05-01\n\nline,number,what\n", "{n},{key},{item}\n"),
        ("Ticket,Name,Line name,Tax 1,Tax 2,Notes\n", ",{key},{item},,,\n"),
        ("order_id,sku,note\n", "{key},{item},\0\n"),
    ],
)
def test_order_lines(tmp_path, top, row):
    text = top + "".join(row.format(n=n, key=k, item=item) for n, (k, item) in enumerate(LINES))
    assert groups(only(write(tmp_path, text)).source) == KEYED


def test_a_header_that_is_repeated_is_no_line(tmp_path):
    rows = [("order_id", "sku"), *LINES[:3], ("order_id", "sku"), *LINES[3:]]
    assert groups(only(write(tmp_path, as_text(rows))).source) == KEYED


def sales(seed, *, restart=False):
    """Order lines with every usual kind of column, and the number of orders."""
    draw, rows, orders = random.Random(seed), [], 0
    for day in range(1, 6):
        for store in (3, 5, 8):
            for receipt in range(1, draw.randint(8, 20)):
                orders += 1
                buyer = draw.randint(7000, 7040)
                for place, product in enumerate(draw.sample(range(30), draw.randint(1, 5)), 1):
                    rows.append(
                        {
                            "line": len(rows) + 1,
                            "receipt": receipt if restart else 50_000 + orders,
                            "place": place,
                            "date": f"2026-05-{day:02}",
                            "store": store,
                            "customer": buyer,
                            "product": f"goods {chr(97 + product % 26)}{product}",
                            "category": ["food", "drink", "home"][product % 3],
                            "quantity": draw.choice([1, 1, 1, 2, 3]),
                            "price": f"{product + 1}.49",
                        }
                    )
    return rows, orders


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("named", [False, True])
def test_columns_are_judged_by_their_values(tmp_path, seed, restart, named):
    rows, orders = sales(seed, restart=restart)
    columns = random.Random(seed).sample(list(rows[0]), len(rows[0]))
    names = {column: column if named else column[::-1] for column in columns}
    table = [list(names.values()), *([row[column] for column in columns] for row in rows)]
    reading = only(write(tmp_path, as_text(table, ";")))
    key = ["receipt", "date", "store"] if restart else ["receipt"]
    assert reading.source.transaction == tuple(map(names.get, key))
    assert reading.source.item == names["product"]
    assert (reading.preview.transactions, reading.preview.rows) == (orders, len(rows))
    assert {*reading.unused} == {names[c] for c in columns if c not in (*key, "product")}


@pytest.mark.parametrize("name", ["ship_date", "warehouse"])
@pytest.mark.parametrize("share", [0.25, 0.5])
def test_an_order_that_is_shipped_in_parts_is_not_split_in_silence(tmp_path, name, share):
    draw, rows = random.Random(1), []
    for order in range(200):
        for product in draw.sample(range(30), 4):
            is_late = draw.random() < share
            day = f"2026-05-{1 + order // 10 + 2 * is_late:02}"
            rows.append(
                (1000 + order, day if name == "ship_date" else "NS"[is_late], f"p{product}")
            )
    table = [("order_id", name, "product"), *sorted(rows, key=lambda row: row[1])]
    assert rivals(write(tmp_path, as_text(table)), "transaction")[0] == (("order_id",), 200)


def test_a_restart_is_seen_far_down_a_large_file(tmp_path):
    lines = (
        f"{order},2026-05-0{day},p{(order + place) % 50},1\n"
        for day in (1, 2)
        for order in range(60_000)
        for place in range(3)
    )
    found = rivals(write(tmp_path, "receipt,day,sku,n\n" + "".join(lines)), "transaction")
    assert found == [(("receipt",), 60_000), (("receipt", "day"), 120_000)]


def test_a_buyer_and_a_day_are_a_key_in_any_order(tmp_path):
    rows, _ = sales(1)
    random.Random(1).shuffle(rows)
    table = [("member", "on", "what"), *((r["customer"], r["date"], r["product"]) for r in rows)]
    source = only(write(tmp_path, as_text(table))).source
    assert (source.transaction, source.item) == (("member", "on"), "what")


def test_a_mostly_empty_key_loses_to_a_full_one_whatever_its_name(tmp_path):
    rows = [(f"#{key}", item, "R7" * (key == "4")) for key, item in LINES]
    source = only(write(tmp_path, as_text([("Name", "Title", "Order Number"), *rows]))).source
    assert (source.transaction, source.item) == (("Name",), "Title")


@pytest.mark.parametrize(
    ("text", "key", "expected"),
    [
        ("tid,A1,A2\n101,a,b\n101,c,\n102,b,\n", "transaction", [((), 3), (("tid",), 2)]),
        (
            "order_id,sent,sku\n1,2026-05-01,a\n1,2026-05-02,b\n2,2026-05-02,a\n2,2026-05-02,b\n",
            "transaction",
            [(("order_id",), 2), (("order_id", "sent"), 3)],
        ),
        (
            "order_id,invoice_no,sku\n1,7,a\n1,7,b\n2,7,a\n3,8,a\n3,8,b\n",
            "transaction",
            [(("order_id",), 3), (("invoice_no",), 2)],
        ),
        (
            "Bon,Ware,Farbe\n1,hat,red\n1,cap,blue\n2,hat,blue\n2,cap,red\n",
            "item",
            [("Ware", 2), ("Farbe", 2)],
        ),
        ("a;b,c\nd,e;f\n", "separator", [(";", 2), (",", 2)]),
        ('"beer crisps"\n"beer gin"\n', "item_separator", [("", 2), (" ", 2)]),
    ],
)
def test_two_readings_are_both_offered(tmp_path, text, key, expected):
    assert rivals(write(tmp_path, text), key) == expected


def test_named_columns_settle_it(tmp_path):
    path = write(tmp_path, "Bon,Ware,Farbe\n1,hat,red\n1,cap,blue\n2,hat,blue\n2,cap,red\n")
    assert only(path, item="farbe").source.named_columns == ("Bon", "farbe")
    assert only(path, transaction=("Ware",), item="Bon").preview.first[0].key == ["hat"]
    with pytest.raises(InputError, match='Did you mean "Ware"'):
        only(path, item="Warre")


def test_the_sheet_with_something_to_mine_is_read(tmp_path):
    orders = [["Order", "Product"], *LINES]
    products = [["Product", "Kind"], ["milk", "fresh"], ["tea", "dry"], ["jam", "dry"]]
    path = workbook(tmp_path, Notes=[["Made in May"]], Products=products, Orders=orders)
    reading = only(path)
    assert (reading.source.sheet, groups(reading.source)) == ("Orders", KEYED)
    assert "Notes, Products." in init(str(path), tmp_path / "a.toml").notes[0]
    path = workbook(tmp_path, May=orders, June=orders[:-3])
    assert rivals(path, "sheet") == [("May", 4), ("June", 3)]
    assert only(path, sheet="June").preview.transactions == 3


@pytest.mark.parametrize(
    ("cell", "separator", "quoting", "item"),
    [
        ('"5"" nail"', ",", "csv", '5" nail'),
        ('"C:\\"', ",", "csv", "C:\\"),
        ('"5\\" nail, \\N"', ",", "backslash", '5" nail, \\N'),
        ('"nail 5\\""', ";", "backslash", 'nail 5"'),
        ('"Fine" nail', "\t", "none", '"Fine" nail'),
    ],
)
def test_quoting(tmp_path, cell, separator, quoting, item):
    rows = [("order", "sku"), ("1", "saw"), ("1", cell), ("2", cell), ("2", "saw")]
    source = only(write(tmp_path, "".join(f"{separator.join(row)}\n" for row in rows))).source
    assert (source.quoting, groups(source)[0]) == (quoting, ("1", ["saw", item]))


def test_quotes_of_two_kinds_are_refused(tmp_path):
    with pytest.raises(InputError, match="line 3: a quote ends in the middle"):
        only(write(tmp_path, 'order,sku\n1,"saw, big"\n1,"Fine" nail\n'))


def test_null_markers_are_found_but_a_code_is_none(tmp_path):
    text = "order,sku,area\n1,a,NA\n1,b,NA\n2,\\N,EU\n2,a,EU\n\\N,c,EU\n"
    reading = only(write(tmp_path, text))
    assert (reading.source.null, reading.preview.skipped_rows) == (("\\N",), 2)


def test_a_basket_unlike_the_others_needs_a_person(tmp_path):
    [reading] = file_readings(Source(file=write(tmp_path, "a,b\nb,c\na,c\na;b\n")))
    assert "'a;b'" in reading.doubt


def test_a_code_among_quantities_is_not_taken_for_an_item_in_silence(tmp_path):
    draw = random.Random(1)
    rows = [
        [900 + n, n % 3, f"9:{n:02}", *draw.choices([0, 0, 0, 1, 2], k=7), 1, draw.randint(1, 4)]
        for n in range(40)
    ]
    path = write(tmp_path, as_text([["order_id", "paid", "at", *"ABCDEFG", "bag", "till"], *rows]))
    assert rivals(path, "ignore") == [(("paid", "at", "till"), 40), (("at",), 40)]
    for reading in file_readings(Source(file=path)):  # a first load accepts either
        assert len(groups(reading.source)) == 40


@pytest.mark.parametrize(("clock", "drinks"), [(True, 900), (False, 4)])
def test_the_hour_of_a_sale_is_no_key(tmp_path, clock, drinks):
    draw = random.Random(1)
    rows = [
        (hour, f"drink {draw.randrange(drinks)}", f"2026-05-0{day}", f"{hour}:{minute}" * clock)
        for day in range(1, 9)
        for hour in range(8, 18)
        for minute in (10, 25, 40)
    ]
    path = write(tmp_path, as_text([("hour", "product", "day", "at"), *rows]))
    with pytest.raises(InputError, match=r'may be none.*\["hour", "day"\].*: 80 transactions'):
        init(str(path), tmp_path / "a.toml")
    assert only(path, transaction=("hour", "day")).preview.transactions == 80


def test_a_buyer_who_orders_twice_does_not_make_the_phone_a_key(tmp_path):
    phones, goods = [5550101, 5550101, 5550177, 5550177, 5550142], ["tea", "jam"] * 3
    rows = [(f"#{n + 1001}", f"2026-05-01 09:{n}0", goods[n], phones[n]) for n in range(5)]
    path = write(tmp_path, as_text([("Name", "Created", "Lineitem name", "Phone"), *rows]))
    found = file_readings(Source(file=path))
    assert found[0].source.transaction == ("Name",) and all(one.doubt for one in found)


TRIPS = list(itertools.product(["first", "crew"], ["adult", "child"], ["lost", "saved"])) * 3


def test_a_table_of_a_few_words_has_a_header_and_attributes(tmp_path):
    path = write(tmp_path, as_text([("deck", "age", "fate"), *TRIPS]))
    first, *others = file_readings(Source(file=path))
    assert groups(first.source)[0] == ["deck=first", "age=adult", "fate=lost"]
    assert all(one.doubt for one in others)
    assert "table of attributes" in refusal(path)


def arff(folder, names, rows):
    kinds = (",".join(sorted(set(values) - {"?"})) for values in zip(*rows, strict=True))
    top = "".join(f"@attribute {n} {{{kind}}}\n" for n, kind in zip(names, kinds, strict=True))
    return write(folder, f"@relation r\n{top}@data\n{as_text(rows)}", "a.arff")


def test_a_nominal_arff_file_has_attributes(tmp_path):
    reading = only(arff(tmp_path, ["deck", "age", "fate"], [("crew", "?", "lost"), *TRIPS]))
    assert groups(reading.source)[0] == ["deck=crew", "fate=lost"]
    assert reading.preview.counts == "25 transactions, 6 items, 74 rows"


def test_answers_with_a_class_may_be_attributes_or_a_matrix(tmp_path):
    path = arff(
        tmp_path, ["tax", "aid", "party"], list(itertools.product("yn", "yn", ["red", "blue"]))
    )
    assert rivals(path, "layout") == [("attributes", 8), ("onehot", 6)]


def test_a_key_with_far_too_many_lines_loses_whatever_its_name(tmp_path):
    rows = [(n // 200, n // 2, f"p{n % 7}") for n in range(600)]
    source = only(write(tmp_path, as_text([("session_id", "order_id", "sku"), *rows]))).source
    assert source.transaction == ("order_id",)
