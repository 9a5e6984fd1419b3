"""Secrets about categories and brands, as the product list changes."""

import json

import pytest

import pgveil
from pgveil import InputError
from pgveil.hiding.chance import member_limits
from pgveil.hiding.victims import Victims
from support.chains import (
    GROUPS,
    PRODUCTS,
    holders,
    list_products,
    open_chain,
    orders,
    rows_of,
    sell,
    together,
)
from support.jobs import reasons

pytestmark = pytest.mark.usefixtures("fixed_seed")

ORDERS = orders(0, range(300))
SOURCE = rows_of(ORDERS)


@pytest.fixture
def chain(job):
    return open_chain(job, ORDERS)


def recategorise(job, category, *items):
    job.database.query(
        "UPDATE products SET category = %s WHERE sku = ANY (%s)", [category, [*items]]
    )


def warned(summary, text):
    return any(text in warning for warning in summary.warnings)


@pytest.mark.parametrize("strategy", ["scs", "preserve", "fewest", "iga", "swa"])
def test_a_transaction_loses_all_members_of_one_group(chain, strategy):
    chain.set(mining={"min_support": 8}).hide(["beer", "diapers"], strategy=strategy)
    summary = chain.run()
    victims = SOURCE - set(chain.rows())
    assert summary.patterns[0].support_before == together(SOURCE) > 0 == together(chain.rows())
    assert len({key for key, _ in victims}) == together(SOURCE)
    assert together(victims) == 0
    assert sum(group.deletions for group in summary.groups) == summary.deletions == len(victims)
    audit = pgveil.audit(chain.path).findings
    assert (audit.passed, audit.deletions) == (True, len(victims))
    assert audit.lost_itemsets == chain.plan(start_over=True).lost_itemsets
    assert chain.run().groups == summary.groups


def test_fewest_takes_the_group_with_fewer_rows(chain):
    least = sum(
        min(sum(item.startswith(name) for item in items) for name in ("beer", "diapers"))
        for items in ORDERS.values()
    )
    assert chain.plan(strategy="fewest").deletions == least < chain.plan().deletions


def test_chance_brings_the_categories_to_a_lift_of_1_and_no_lower(job):
    open_chain(job, orders(1, range(3_000)), "chance").run()
    rows = job.rows()
    expected = len(holders(rows, "beer")) * len(holders(rows, "diapers")) / 3_000
    assert 0.8 * expected < together(rows) <= expected
    assert pgveil.audit(job.path).findings.verdict == "hidden"


@pytest.mark.parametrize("strategy", ["scs", "fewest"])
def test_no_pair_of_members_shows_what_the_groups_hide(job, monkeypatch, strategy):
    baskets = orders(1, range(6_000))
    for key in range(0, 6_000, 25):
        baskets[key] |= {"beer 8", "diapers 8"}
    for key in range(0, 6_000, 47):
        baskets[key] |= {"beer 8" if key % 2 else "diapers 8"}
    open_chain(job, baskets).hide(["beer", "diapers"], below="chance", strategy=strategy)
    list_products(job, {"beer 8": ("beer", "Hop"), "diapers 8": ("diapers", "Snug")})

    def excess():
        one, other = (len(holders(job.rows(), name)) for name in ("beer 8", "diapers 8"))
        expected = one * other / 6_000
        return (together(job.rows(), "beer 8", "diapers 8") - expected - 1) / expected**0.5

    with monkeypatch.context() as patch:
        patch.setattr(member_limits, "RAISED", 1_000)
        assert warned(job.run(), "by single products")
    assert excess() > 6
    (pattern,) = pgveil.audit(job.path).findings.patterns
    assert "members" in [sign.search for sign in pattern.signs]
    job.run(start_over=True)
    assert excess() < 3
    assert pgveil.audit(job.path).findings.patterns[0].signs == ()


def test_a_rule_between_groups(chain):
    rule = {"if": ["diapers"], "then": ["beer"], "confidence_below": "30%"}
    chain.hide(rules=[rule]).run()
    assert 0.25 < together(chain.rows()) / len(holders(chain.rows(), "diapers")) < 0.3


def test_the_audit_counts_the_groups_in_the_view(chain):
    chain.run()
    key = min(holders(chain.rows(), "diapers"))
    chain.edit("INSERT INTO released.shop VALUES (%s, 'beer 3')", [key])
    assert pgveil.audit(chain.path).findings.verdict == "failed"


def test_a_protected_member_protects_its_group_unless_both_are_protected(chain):
    summary = chain.hide(["beer", "diapers"], sensitivity={"beer 1": 0, "diapers 1": 0}).run()
    victims, both = SOURCE - set(chain.rows()), together(SOURCE, "beer 1", "diapers 1")
    assert together(chain.rows()) == 0
    assert summary.protected_deletions == both > 0
    assert len(holders(victims, "beer 1") | holders(victims, "diapers 1")) == both
    assert warned(summary, "secrecy comes first")


def test_a_new_pattern_takes_back_even_protected_rows(chain):
    chain.hide(["food 1", "food 2"]).run()
    chain.hide(["food 1", "food 2"], ["beer", "diapers"], sensitivity={"beer 1": 0, "diapers": 0})
    assert chain.approved().protected_deletions == together(SOURCE, "beer 1")
    assert together(chain.rows()) == 0


def test_an_item_in_both_groups_is_an_occurrence_by_itself(chain):
    summary = chain.hide(["beer", "own"]).run()
    assert not holders(chain.rows(), "beer 0")
    assert warned(summary, "share 1 item")


def test_victims_stay_deleted_when_their_product_changes_category(chain):
    chain.run()
    before = set(chain.rows())
    recategorise(chain, "cider", "beer 1")
    assert warned(chain.run(), "taken 1 item out")
    assert set(chain.rows()) == before


def test_a_list_that_empties_most_of_a_group_is_held(job):
    open_chain(job, orders(1, range(1_000))).run()
    recategorise(job, "Beers", "beer 1", "beer 2", "beer 3")
    assert reasons(job.held()) == ["loosened"]


def test_a_narrower_definition_is_held(chain):
    chain.run()
    chain.set(groups=GROUPS | {"beer": {"category": "beer", "brand": "Hop"}})
    assert reasons(chain.held()) == ["loosened"]


def test_a_product_that_joins_a_group_stops_the_night_only_if_much_is_taken_back(job):
    open_chain(job, orders(1, range(2_000))).run()
    recategorise(job, "beer", "food 7")
    assert 0 < job.run().already_out <= 100
    assert together(job.rows(), "food 7") == 0
    recategorise(job, "beer", *(f"food {n}" for n in range(10, 20)))
    assert reasons(job.held()) == ["retracts"]


@pytest.mark.parametrize("entry", [{}, {"beer 9": (None, "Hop")}])
def test_rows_wait_until_their_product_is_listed(chain, entry):
    sell(chain, {900: {"beer 9", "diapers 1"}, 901: {"beer 9"}})
    list_products(chain, entry)
    for night in range(2):
        summary = chain.run()
        assert (summary.waiting, summary.waiting_rows) == ({"beer 9": 2 + night}, 2 + night)
        assert warned(summary, "product list lacks 1 item")
        assert "beer 9" not in json.dumps(summary.as_json(names=False))
        assert not holders(chain.rows(), "beer 9")
        assert chain.run().waiting == summary.waiting
        assert pgveil.audit(chain.path).findings.deletions == summary.deletions
        sell(chain, {902 + night: {"beer 9", "food 1"}})
    list_products(chain, {"beer 9": ("beer", "Hop")})
    summary = chain.run()
    assert (summary.waiting_rows, summary.already_out) == (0, 0)
    assert holders(chain.rows(), "beer 9") == {901, 902, 903}


def test_a_product_that_leaves_the_list_stays_out_and_in_its_group(chain):
    chain.run()
    before, key = (
        set(chain.rows()),
        min(holders(chain.rows(), "beer 2") - holders(SOURCE, "diapers")),
    )
    chain.database.query("DELETE FROM products WHERE sku = 'beer 2'")
    for night in ({900: {"beer 2"}}, {key: {"diapers 0"}}):
        sell(chain, night)
        assert chain.run().waiting == {"beer 2": 1}
        assert set(chain.rows()) == before


def test_a_product_listed_twice_is_in_both_groups(chain):
    list_products(chain, {"food 7": ("Beer ", "Farm")})
    assert warned(chain.run(), 'several values of "category" for 1 item')
    assert together(chain.rows(), "food 7") == 0


@pytest.mark.parametrize("kind", ["file", "query", "list", "source"])
def test_every_kind_of_product_list_gives_the_same_release(chain, kind):
    expected = chain.plan().victims
    if kind == "file":
        lines = [f"{item};{category}\r\n" for item, (category, _) in PRODUCTS.items()]
        (chain.folder / "p.csv").write_text("".join(["\ufeffItem;Category\r\n", *lines]))
        chain.set(products={"file": "p.csv"})
    elif kind == "query":
        chain.set(
            products={"query": "SELECT sku AS item, category FROM products WHERE sku LIKE '%'"}
        )
    elif kind == "list":
        groups = {name: [f"{name} {n}" for n in range(4)] for name in ("beer", "diapers")}
        chain.set(products=None, groups=groups)
    else:
        chain.database.query("CREATE VIEW sales AS SELECT * FROM lines JOIN products ON sku = item")
        chain.set(source=chain.keys["source"] | {"table": "sales"}, products={"table": "sales"})
    assert chain.run().victims == expected


def test_a_reader_may_read_the_product_list(chain):
    reader = chain.database.role()
    chain.database.query(f"GRANT SELECT ON products TO {reader.name}")
    assert chain.set(release={"grant": [reader.name]}).run().outcome == "published"


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"groups": GROUPS | {"beer": {"category": "baer"}}},
            'no product has: "baer". Did you mean',
        ),
        ({"groups": GROUPS | {"beer": {"categry": "beer"}}}, 'Did you mean "category"'),
        ({"groups": GROUPS | {"beer": {"category": "beer", "brand": "Snug"}}}, "has no item"),
        ({"groups": GROUPS | {"beer": []}}, "groups.beer is empty"),
        ({"groups": GROUPS | {"beer": {"category": []}}}, "empty list of values"),
        ({"groups": GROUPS | {"beer": ["beer 1", "bear 2"]}}, 'never had "bear 2"'),
        ({"groups": GROUPS | {"beer": ["own"]}}, "lists another group"),
        ({"groups": {"diapers": GROUPS["diapers"], "Beer": GROUPS["beer"]}}, 'mean "Beer"'),
        (
            {"groups": GROUPS | {"food 1": ["food 2"]}, "sensitivity": {"food 1": 0}},
            "name of an item",
        ),
        ({"products": None}, "needs a product list"),
        (
            {"products": {"table": "products"}},
            'products.item: the product list has no column "item"',
        ),
        ({"products": {"table": "products", "item": "brand"}}, "none of the source's items"),
        ({"products": {"query": "SELECT * FROM products LIMIT 0", "item": "sku"}}, "is empty"),
        ({"products": {"file": "missing.csv"}}, "missing.csv"),
        ({"products": {"table": "a", "query": "b"}}, "exactly one of"),
        ({"products": {"table": " "}}, "table or query is empty"),
        ({"hide": {"below": "chance", "patterns": [["beer", "beer 1"]]}}, 'holds all of "beer 1"'),
    ],
)
def test_a_faulty_group_is_refused_with_its_cause(chain, tables, message):
    with pytest.raises(InputError) as refusal:
        chain.set(**tables).run()
    assert message in refusal.value.named
    assert "beer" not in str(refusal.value).replace('{ category = "beer" }', "")


def test_chance_is_refused_for_a_source_that_is_cut_down_to_one_group(chain):
    query = "SELECT * FROM lines WHERE id IN (SELECT id FROM lines WHERE item LIKE 'beer%')"
    chain.set(source={"query": query, "transaction": "id", "item": "item"})
    with pytest.raises(InputError, match=r"100% of the source.*`holding`"):
        chain.hide(["beer", "diapers"], below="chance").run()


def test_mining_by_category(chain):
    found = pgveil.mine(chain.path, by="category", min_support=5).findings
    supports = {itemset.items: itemset.support for itemset in found.itemsets}
    assert (supports["beer", "diapers"], found.transactions) == (together(SOURCE), len(ORDERS))
    chain.run()
    released = pgveil.mine(chain.path, by="category", min_support=1, released=True).findings
    assert ("beer", "diapers") not in [itemset.items for itemset in released.itemsets]


def test_mining_with_a_group_leaves_out_its_own_members(chain):
    found = pgveil.mine(chain.path, containing=["beer"], min_support=1, max_length=2).findings
    supports = {itemset.items: itemset.support for itemset in found.itemsets}
    assert supports["beer", "diapers 1"] == together(SOURCE, "beer", "diapers 1")
    assert ("beer", "beer 1") not in supports


@pytest.mark.parametrize("form", ["csv", "json"])
def test_what_sells_with_a_group_is_a_rule_file(chain, form):
    chain.set(groups={"snug": {"brand": "Snug"}, "beer": ["food 9"]}, hide=None)
    options = "--by category --item snug --rules --min-lift 1.5 --min-support 20 --max-length 2"
    mined = chain.command("mine", *options.split(), "--format", form)
    (chain.folder / "secrets").write_text(mined.stdout)
    summary = chain.hide(file="secrets").run()
    assert [pattern.items for pattern in summary.patterns] == [["category=beer", "snug"]]
    assert together(chain.rows()) == 0


@pytest.mark.parametrize("marker", ["", "\\N", "NA", "NULL", "nan"])
def test_a_null_marker_in_a_file_of_products_is_a_blank(chain, marker):
    lines = [f"{item},{category}\n" for item, (category, _) in PRODUCTS.items()]
    (chain.folder / "p.csv").write_text("".join(["item,category\n", *lines, f"beer 9,{marker}\n"]))
    sell(chain, {900: {"beer 9", "diapers 1"}})
    assert chain.set(products={"file": "p.csv"}).run().waiting == {"beer 9": 1}
    assert not holders(chain.rows(), "beer 9")


def test_a_null_marker_that_a_group_asks_for_is_a_value(chain):
    lines = [f"{item},{kind.replace('beer', 'NA')}\n" for item, (kind, _) in PRODUCTS.items()]
    (chain.folder / "p.csv").write_text("".join(["item,category\n", *lines]))
    chain.set(products={"file": "p.csv"}, groups=GROUPS | {"beer": {"category": "NA"}})
    assert (chain.run().waiting, together(chain.rows())) == ({}, 0)


def test_chance_can_undo_the_victims_that_a_group_takes_from_its_member(chain, monkeypatch):
    rounds = []

    def delete_all_beer(blender):
        ((_, split),) = blender.splits.items()
        blender.rows.delete(Victims.of_item(split.item, blender.rows.holders[split.item]))

    def member_is_harmed(inputs, first, settled):
        rounds.append(settled)
        assert len(rounds) < 10
        return {inputs.policy.items.index("beer 1")}

    monkeypatch.setattr("pgveil.hiding.chance.blend.Blender.run", delete_all_beer)
    monkeypatch.setattr("pgveil.hiding.chance.settle._harmed_items", member_is_harmed)
    other = {"items": ["beer 1", "food 1"], "below": 1000}
    chain.hide(["beer", "diapers"], other, below="chance", sensitivity={"diapers": 0}).run()
    assert len(rounds) == 1
    assert pgveil.audit(chain.path).findings.passed
