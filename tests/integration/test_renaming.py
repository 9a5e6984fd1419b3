"""A source that renames its items or renumbers its transactions must not undo the ledger."""

import pytest

from pgveil import InputError
from support.jobs import LINES

SECRET = ["beer", "diapers"]
BASKETS = {1: SECRET, 2: SECRET, 3: [*SECRET, "milk"], 4: ["beer"], 5: ["tea"], 6: ["milk", "tea"]}


def as_file(job, baskets, **keys):
    text = "".join(f"{key},{item}\n" for key, items in baskets.items() for item in items)
    return job.file("orders.csv", f"id,item\n{text}", transaction="id", item="item", **keys)


def respelt(baskets, spell):
    return {key: type(items)(map(spell, items)) for key, items in baskets.items()}


@pytest.fixture
def first(job):
    job.table(BASKETS).hide(SECRET).run()
    return job.release()


def test_a_renamed_product_is_refused_until_the_job_follows_it(job, first):
    def spell(item):
        return item.replace("beer", "lager")

    job.table(respelt(BASKETS | {0: SECRET}, spell))
    with pytest.raises(InputError, match=r"hide.patterns\[0\]\[0\] has left") as refusal:
        job.run()
    assert '"beer" has left' in refusal.value.named and '"lager"' in refusal.value.named
    assert job.hide(SECRET, same=[["beer", "lager"]]).run().new_deletions == 1
    release = job.release()
    assert len(release.pop(0)) == 1
    assert release == respelt(first, spell)
    job.hide(["lager", "diapers"], absent=["beer"]).run()  # the ledger has learnt the new name
    assert job.release().items() >= release.items()


def test_victims_follow_a_change_of_case(job, first):
    job.table(respelt(BASKETS | {0: SECRET}, str.upper)).hide(SECRET, variants="same").run()
    assert job.release().items() >= respelt(first, str.upper).items()


def test_a_published_row_stays_known_under_its_new_name(job):
    job.table({1: ["beer"], 2: ["diapers"]}).hide(SECRET).approved()
    job.table({1: ["BEER", "diapers"], 2: ["beer", "DIAPERS"]}).hide(
        SECRET, variants="same"
    ).approved()
    assert job.release() == {1: {"BEER"}, 2: {"DIAPERS"}}


def test_numbers_that_a_data_frame_has_saved_are_variants(job):
    as_file(job, {1: "78", 2: "78"}).hide([7, 8]).run()
    with pytest.raises(InputError, match="variants"):
        as_file(job, {1: "78", 2: "78", 3: ["7.0", "8.0"]}).run()
    assert job.hide([7, 8], variants="same").run().deletions == 3


@pytest.mark.parametrize("before", ["plan", "run"])
def test_the_items_of_another_column_vouch_for_nothing(job, before):
    getattr(job.table(BASKETS).hide(SECRET), before)()
    job.database.query("ALTER TABLE lines ADD sku text; UPDATE lines SET sku = md5(item)")
    job.set(source=LINES | {"item": "sku"})
    for start_over in (False, True):
        with pytest.raises(InputError, match="never had"):
            job.run(start_over=start_over)


def test_an_item_that_simply_leaves_is_pointed_out(job, first):
    job.table({key: [i for i in items if i != "beer"] for key, items in BASKETS.items()})
    assert "no longer holds hide.patterns[0][0]" in job.run().warnings[0]


@pytest.mark.parametrize(
    "rekey",
    [
        lambda keys: ["1", *keys[1:]],  # a spreadsheet has dropped its zeros
        lambda keys: [f"{key}-a" for key in keys],
        lambda keys: [*keys[1:], "007"],
    ],
)
def test_old_transactions_under_new_keys_are_refused(job, rekey):
    keys = [f"00{key}" for key in BASKETS]
    baskets = [[*items, f"gift {key}"] for key, items in BASKETS.items()]
    as_file(job, dict(zip(keys, baskets, strict=True))).hide(SECRET).run()
    rekeyed = dict(zip(rekey(keys), baskets, strict=True))
    with pytest.raises(InputError, match="under other keys"):
        as_file(job, rekeyed).run()
    assert as_file(job, rekeyed, stable_keys=True).run().outcome == "published"


def test_a_key_moved_to_another_time_zone_is_refused(job):
    job.table(BASKETS).hide(SECRET).database.query(
        "ALTER TABLE lines ALTER id TYPE timestamp USING date '2020-01-01' + id"
    )
    job.run()
    job.database.query(
        "ALTER TABLE lines ALTER id TYPE timestamptz USING id AT TIME ZONE 'UTC+13:07'"
    )
    with pytest.raises(InputError, match="under other keys"):
        job.run()


def test_a_rolling_window_goes_on(job, first):
    rolled = {key + 6 if key < 4 else key: items for key, items in BASKETS.items()}
    assert job.table(rolled).run().new_deletions == 3
