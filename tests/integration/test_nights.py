"""Random edits to the source, the policy, the products and the partners, night after night."""

import os
import random
import re
from fractions import Fraction

import pytest

import pgveil
from pgveil import InputError
from support.jobs import LINES, Job, merge, support

SEEDS = int(os.environ.get("PGVEIL_TEST_SEEDS", 10))
ITEMS = "ABCDEF"
EDITS = ["new"] * 3 + ["add"] * 2 + ["cut", "leave", "return", "half", "late", "by_hand", "policy"]
GROUPS = {"x": {"category": 1}, "y": {"category": [2, 3]}, "own": {"brand": 1}, "z": ["A", "G"]}
BY_STORE = {"query": "SELECT id, item, id::text::integer % 3 AS store FROM lines"}
BY_STORE |= {"transaction": "id", "item": "item"}
REFUSED = "holds all of another|would hide nothing"
STRATEGIES = ["scs", "preserve", "fewest", "iga", "swa"]


def items_of(secret):
    return secret.get("items") or secret["if"] + secret["then"]


def meets(baskets, secret):
    items = set(items_of(secret))
    seen, size, below = support(baskets, items), len(baskets), secret.get("below")
    if seen == 0:
        return True
    if below is None:
        return seen < share(secret["confidence_below"]) * support(baskets, secret["if"])
    if below == "chance":
        return any(
            size * seen <= support(baskets, items - {y}) * support(baskets, y) for y in items
        )
    return seen < (share(below) * size if isinstance(below, str) else below)


def share(percentage):
    return Fraction(percentage.removesuffix("%")) / 100


def rows_of(baskets):
    return {(key, item) for key, basket in baskets.items() for item in basket}


def baskets_of(rows):
    return merge(*({key: {item}} for key, item in rows))


class Shop:
    """Its secrets are about items, and it has one view."""

    items = names = ITEMS
    edits = EDITS

    def __init__(self, job, seed):
        self.job, self.draw = job, random.Random(seed)
        self.source = {key: self.basket() for key in range(12)} | {99: set(self.items)}
        self.gone, self.secrets, self.protected = {}, [self.secret()], set()
        self.known, self.hidden, self.released = set(), set(), set()
        self.late = set()

    def basket(self):
        return set(self.draw.sample(self.items, self.draw.randint(1, 4)))

    def secret(self):
        first, *rest = self.draw.sample(self.names, self.draw.randint(2, 3))
        below = self.draw.choice([1, 2, 3, "20%", "chance", None])
        if below is None:
            return {"if": rest, "then": [first], "confidence_below": "40%"}
        return {"items": [first] if below == 3 else [first, *rest], "below": below}

    def edit(self, kind):
        draw, source = self.draw, self.source
        key = draw.choice(sorted(source))
        match kind:
            case "new":
                source[max([*source, *self.gone]) + 1] = self.basket()
            case "add":
                source[key] |= self.basket()
            case "cut" if len(source[key]) > 1:
                source[key].remove(draw.choice(sorted(source[key])))
            case "leave" if len(source) > 3:
                self.gone[key] = source.pop(key)
            case "return" if self.gone:
                source.update([self.gone.popitem()])
            case "half":
                self.late |= {row for row in sorted(rows_of(source)) if row[0] % 2 == key % 2}
            case "late":
                self.late |= {row for row in sorted(rows_of(source)) if draw.random() < 0.2}
            case "by_hand" if self.released:
                self.delete_by_hand(key)
            case "policy":
                self.edit_policy()

    def delete_by_hand(self, key):
        self.job.edit("DELETE FROM released.shop WHERE id = %s", [str(key)])
        self.released -= {row for row in self.released if row[0] == key}

    def edit_policy(self):
        secret = self.draw.choice(self.secrets)
        match self.draw.choice(["add", "remove", "move", "protect"]):
            case "remove" if len(self.secrets) > 1:
                self.secrets.remove(secret)
            case "move" if "below" in secret:
                secret["below"] = self.draw.choice([1, 2, 4, "10%", "30%"])
            case "protect":
                self.protected = {self.draw.choice(self.names)}
            case _:
                self.secrets.append(self.secret())

    def night(self):
        self.protected -= {s["items"][0] for s in self.secrets if len(s.get("items", ())) == 1}
        tonight = rows_of(self.source) - self.late or rows_of(self.source)
        self.late = set()
        self.job.table(baskets_of(tonight)).set(source=LINES | {"stable_keys": True})
        self.job.set(mining={"min_support": 2}).hide(
            *(secret for secret in self.secrets if "items" in secret),
            rules=[secret for secret in self.secrets if "if" in secret],
            strategy=self.draw.choice(STRATEGIES),
            sensitivity=dict.fromkeys(self.protected, 0),
        )
        self.set_up()
        try:
            planned = self.job.plan() if self.draw.random() < 0.3 else None
            summary = self.job.approved()
        except InputError as error:
            if not re.search(REFUSED, str(error)):
                raise
            self.secrets = [self.secret()]
            return
        if planned:
            assert (planned.holds, planned.approval) == (summary.holds, summary.approval)
            assert (planned.victims, planned.already_out) == (summary.victims, summary.already_out)
        self.check(summary, tonight)

    def set_up(self):
        """Add to the job file."""

    def baskets(self, rows):
        return baskets_of(rows)

    def read(self, relation):
        rows = self.job.database.query(f"SELECT * FROM {relation}")
        return {(int(key), item) for key, item, *_ in rows}

    def release(self):
        return self.read("released.shop")

    def waiting(self, source):
        return set()

    def check(self, summary, source):
        release, waiting = self.release(), self.waiting(source)
        known, victims = self.known, source - release - waiting
        merged = known | release
        assert release <= source - waiting
        assert not release & self.hidden
        assert (summary.deletions, summary.waiting_rows) == (len(victims), len(waiting))
        assert summary.already_out == len(self.released & victims)
        for secret in self.secrets:
            assert meets(self.baskets(release), secret)
            if not meets(self.baskets(merged), secret):  # only by what was already out
                now, before = (support(self.baskets(x), items_of(secret)) for x in (merged, known))
                assert now == before
        self.check_choice(release, victims)
        self.known, self.released = merged, release
        self.hidden |= victims - known
        self.check_totals(summary)

    def check_totals(self, summary):
        """What the runs have kept up from night to night is what a full count gives."""
        if self.draw.random() < 0.6:
            return
        kept, full = self.totals(), self.job.run(full=True)
        assert not full.removed
        if full.inserted:  # rows that had been taken back have found room
            self.released = self.release()
            assert self.released <= self.known
            return
        assert self.totals() == kept
        assert (full.victims, full.sanitization_rate) == (
            summary.victims,
            summary.sanitization_rate,
        )
        supports = [
            [(p.support_before, p.support_after) for p in s.patterns] for s in (full, summary)
        ]
        assert supports[0] == supports[1]

    def totals(self):
        names = "sensitive_transactions", "pattern_transactions", "item_transactions", "victims"
        queries = [f"TABLE {self.job.private(name)}" for name in names]
        queries.append(f"SELECT * FROM {self.job.private('recounts')} WHERE support <> 0")
        queries.append(
            f"SELECT items, in_all_copies FROM {self.job.private('itemsets')} WHERE items <> '{{}}'"
        )
        return [sorted(self.job.database.query(query)) for query in queries]

    def check_choice(self, release, victims):
        for row in victims & self.known:  # taken back, and still needed gone
            assert not all(meets(baskets_of(release | {row}), secret) for secret in self.secrets)
        for key, item in victims - self.hidden - self.known:
            assert item not in self.protected or any(row[0] == key for row in self.known)


class Chain(Shop):
    """Its secrets are about groups too, its products change, and partners come and go."""

    items, names = "ABCDEFGH", (*GROUPS, *GROUPS, "B", "C")
    edits = (*EDITS, "product", "product", "delist", "partner", "partner")

    def __init__(self, job, seed):
        super().__init__(job, seed)
        self.products = {item: self.product() for item in self.items}
        self.partners, self.members, self.pool = {}, {}, set()
        job.database.query("CREATE TABLE products (item text, category integer, brand integer)")

    def secret(self):
        while len(set(items_of(secret := super().secret()))) < len(items_of(secret)):
            pass
        return secret

    def product(self):
        return self.draw.randint(1, 4), self.draw.randint(1, 3)

    def edit(self, kind):
        draw = self.draw
        if kind == "product":
            self.products[draw.choice(self.items)] = self.product()
        elif kind == "delist" and len(self.products) > 4:
            del self.products[draw.choice(sorted(self.products))]
        elif kind == "partner":
            self.partners[name := draw.choice(["shop", "north", "south"])] = {
                "columns": draw.choice([[], ["store"]]),
                **draw.choice([{}, {"where": {"store": draw.sample(range(3), 2)}}]),
                **draw.choice([{}, {"holding": draw.sample(self.names, 1)}]),
            }
            if draw.random() < 0.3:
                del self.partners[name]
        else:
            super().edit(kind)

    def delete_by_hand(self, key):
        (view,) = self.job.database.query("SELECT min(name) FROM pgveil.views")[0]
        self.job.edit(f"DELETE FROM released.{view} WHERE id = %s", [str(key)])
        self.released = self.release()

    def set_up(self):
        rows = [(item, *values) for item, values in self.products.items()]
        rows += [(f"unsold {number}", number, number) for number in (1, 2, 3)]
        self.job.database.query(
            f"DELETE FROM products; INSERT INTO products VALUES {str(rows)[1:-1]}"
        )
        self.job.set(
            source=BY_STORE | {"stable_keys": True},
            products={"table": "products"},
            groups=GROUPS,
            partners=[{"name": name, **keys} for name, keys in self.partners.items()] or None,
            hide=self.job.keys["hide"] | {"absent": list(GROUPS)},
        )

    def in_patterns(self):
        return {name for secret in self.secrets for name in items_of(secret)} & set(GROUPS)

    def check(self, summary, source):
        """A product that has left the list stays in the groups that the job still uses."""
        listed = self.products.items()
        members = {
            "x": {item for item, (category, _) in listed if category == 1},
            "y": {item for item, (category, _) in listed if category in (2, 3)},
            "own": {item for item, (_, brand) in listed if brand == 1},
            "z": {"A", "G"},
        }
        held = {name for keys in self.partners.values() for name in keys.get("holding", ())}
        self.members = {
            name: members[name] | self.members.get(name, set()) - set(self.products)
            for name in (self.in_patterns() | held) & set(GROUPS)
        }
        super().check(summary, source)
        self.check_views()

    def baskets(self, rows):
        groups = {
            (k, name) for k, item in rows for name in self.members if item in self.members[name]
        }
        return baskets_of(rows | groups)

    def release(self):
        return self.read(self.job.private("release"))

    def waiting(self, source):
        unsettled = source - self.known - self.hidden if self.in_patterns() - {"z"} else set()
        return {(key, item) for key, item in unsettled if item not in self.products}

    def check_choice(self, release, victims):
        if not self.in_patterns() and not self.protected & set(GROUPS):
            super().check_choice(release, victims)

    def check_views(self):
        whole, partners = self.baskets(self.released), self.partners or {"shop": {}}
        views = self.job.database.query(
            "SELECT viewname FROM pg_views WHERE schemaname = 'released'"
        )
        assert {name for (name,) in views} == set(partners)
        for name, keys in partners.items():
            stores, holding = keys.get("where", {}).get("store", range(3)), keys.get("holding", [])
            rows = self.job.database.query(f"SELECT * FROM released.{name}")
            assert sorted((int(key), *rest) for key, *rest in rows) == sorted(
                (key, item, *[key % 3] * len(keys.get("columns", ())))
                for key, item in self.released
                if key % 3 in stores and whole[key] >= set(holding)
            )
            self.pool |= self.read(f"released.{name}")
        for secret in (one for one in self.secrets if isinstance(one.get("below"), int)):
            is_already_out = not meets(self.baskets(self.known), secret)
            assert meets(self.baskets(self.pool), secret) or is_already_out


@pytest.mark.parametrize("kind", [Shop, Chain])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_release_and_their_merge_meet_the_targets(tmp_path, database, kind, seed):
    if seed % 5 == 4:  # a key and an item whose equality is not on pgveil's search path
        database.extension("citext")
        database.query("CREATE TABLE lines (id citext, item citext)")
    shop = kind(Job(tmp_path, database), seed)
    for _ in range(12):
        shop.night()
        for _ in range(shop.draw.randint(0, 6)):
            shop.edit(shop.draw.choice(shop.edits))


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_a_changed_column_gives_the_same_release_as_full_comparisons(tmp_path, new_database, seed):
    """The jobs share a secret seed. They are given --full when the column cannot show a write."""
    with new_database() as one, new_database() as other:
        jobs = [Job(tmp_path, database) for database in (one, other)]
        shop, before = Shop(jobs[0], seed), set()
        for night in range(12):
            tonight = rows_of(shop.source) - shop.late or rows_of(shop.source)
            is_missed = {key for key, _ in before - tonight} - {key for key, _ in tonight - before}
            for job, keys in zip(jobs, ({}, {"changed": "night"}), strict=True):
                write_changes(job, before, tonight, night)
                job.set(source=LINES | keys | {"stable_keys": True}, mining={"min_support": 2})
                secrets = [{"items": items_of(s), "below": s.get("below", 2)} for s in shop.secrets]
                job.hide(*secrets, strategy=STRATEGIES[seed % 5], absent=list(ITEMS))
                if not night:
                    pgveil.mine(job.path)
                    job.database.query("UPDATE pgveil.jobs SET secret = sha256('seed')")
                job.approved(full=bool(is_missed))
            assert sorted(jobs[0].rows()) == sorted(jobs[1].rows())
            before, shop.late = tonight, set()
            for _ in range(shop.draw.randint(0, 4)):
                shop.edit(shop.draw.choice([kind for kind in EDITS if kind != "by_hand"]))


def write_changes(job, before, after, night):
    job.database.query("CREATE TABLE IF NOT EXISTS lines (id integer, item text, night integer)")
    for row in before - after:
        job.database.query("DELETE FROM lines WHERE (id, item) = (%s, %s)", row)
    if added := [(*row, night) for row in sorted(after - before)]:
        job.database.query(f"INSERT INTO lines VALUES {str(added)[1:-1]}")
