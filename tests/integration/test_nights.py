"""Random edits to the source and the policy, night after night, against the guarantees."""

import os
import random
from fractions import Fraction

import pytest

from support.jobs import LINES, Job, merge, support

SEEDS = int(os.environ.get("PGVEIL_TEST_SEEDS", 10))
ITEMS = "ABCDEF"
EDITS = [
    "new",
    "new",
    "new",
    "add",
    "add",
    "cut",
    "leave",
    "return",
    "half",
    "late",
    "by_hand",
    "policy",
]
STRATEGIES = ["scs", "preserve", "fewest", "iga", "swa"]


def meets(baskets, secret):
    items = set(secret.get("items") or secret["if"] + secret["then"])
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
    def __init__(self, job, seed):
        self.job, self.draw = job, random.Random(seed)
        self.source = {key: self.basket() for key in range(12)} | {99: set(ITEMS)}
        self.gone, self.secrets, self.protected = {}, [self.secret()], set()
        self.known, self.hidden, self.released = set(), set(), set()
        self.late = set()

    def basket(self):
        return set(self.draw.sample(ITEMS, self.draw.randint(1, 4)))

    def secret(self):
        first, *rest = self.draw.sample(ITEMS, self.draw.randint(2, 3))
        below = self.draw.choice([1, 2, 3, "20%", "chance", None])
        if below is None:
            return {"if": rest, "then": [first], "confidence_below": "40%"}
        return {"items": [first] if below == 3 else [first, *rest], "below": below}

    def edit(self):
        draw, source = self.draw, self.source
        key = draw.choice(sorted(source))
        match draw.choice(EDITS):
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
                self.job.database.query("DELETE FROM released.shop WHERE id = %s", [str(key)])
                self.released -= {row for row in self.released if row[0] == key}
            case "policy":
                self.edit_policy()

    def edit_policy(self):
        secret = self.draw.choice(self.secrets)
        match self.draw.choice(["add", "remove", "move", "protect"]):
            case "remove" if len(self.secrets) > 1:
                self.secrets.remove(secret)
            case "move" if "below" in secret:
                secret["below"] = self.draw.choice([1, 2, 4, "10%", "30%"])
            case "protect":
                self.protected = {self.draw.choice(ITEMS)}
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
        planned = self.job.plan() if self.draw.random() < 0.3 else None
        summary = self.job.approved()
        if planned:
            assert (planned.holds, planned.approval) == (summary.holds, summary.approval)
            assert (planned.victims, planned.already_out) == (summary.victims, summary.already_out)
        self.check(summary, tonight)

    def check(self, summary, source):
        release = rows_of({int(key): items for key, items in self.job.release().items()})
        known, victims = self.known, source - release
        merged = known | release
        assert release <= source
        assert not release & self.hidden
        assert summary.deletions == len(victims)
        assert summary.already_out == len(self.released & victims)
        for secret in self.secrets:
            assert meets(baskets_of(release), secret)
            if not meets(baskets_of(merged), secret):  # only by what was already out
                items = secret.get("items") or secret["if"] + secret["then"]
                assert support(baskets_of(merged), items) == support(baskets_of(known), items)
        for row in victims & known:  # taken back, and still needed gone
            assert not all(meets(baskets_of(release | {row}), secret) for secret in self.secrets)
        for key, item in victims - self.hidden - known:
            assert item not in self.protected or any(row[0] == key for row in known)
        self.known, self.released = merged, release
        self.hidden |= victims - known


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_release_and_their_merge_meet_the_targets(tmp_path, database, seed):
    if seed % 5 == 4:  # a key and an item whose equality is not on pgveil's search path
        database.extension("citext")
        database.query("CREATE TABLE lines (id citext, item citext)")
    shop = Shop(Job(tmp_path, database), seed)
    for _ in range(12):
        shop.night()
        for _ in range(shop.draw.randint(0, 6)):
            shop.edit()
