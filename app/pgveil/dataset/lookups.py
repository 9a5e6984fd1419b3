"""The paper's steps 1 and 2: lookup tables of the sensitive transactions, in the paper's order."""

from collections import Counter
from collections.abc import Mapping

from psycopg.sql import Composable

from pgveil.database.statements import Parameters
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import Items
from pgveil.dataset.subset import Subset
from pgveil.policy import Itemset


def has_totals(items: Items) -> bool:
    """Whether the last run's totals hold tonight, provided that the policy is the same.

    They do not if an item with earlier rows has joined or left a group.
    """
    dataset = items.dataset
    if not dataset.value("lookup.has_totals"):
        return False
    now = {(items.ids[name], item) for name, own in items.restrictive.items() for item in own}
    moved = sorted({item_id for item_id, _ in now ^ set(dataset.execute("lookup.restrictive"))})
    wanted = {"item_ids": moved, "type": dataset.shape.item.base_type}
    return not moved or not dataset.value("lookup.has_history", wanted)


def install(items: Items, in_all_copies: Mapping[Itemset, int]) -> None:
    """Put the restrictive items and the policy's itemsets where the lookups can join them."""
    dataset, policy, supports = items.dataset, items.named.policy, items.policy_supports
    patterns: dict[Itemset, int | None] = {(): None}
    patterns |= {part: None for pattern in policy.patterns for part in pattern.parts()}
    patterns |= {pattern.items: number for number, pattern in enumerate(policy.patterns)}
    anchors = {its: min(its, key=supports.__getitem__, default=None) for its in patterns}
    itemsets = ((n, list(its), anchors[its], in_all_copies.get(its)) for its, n in patterns.items())
    is_anchor = set(anchors.values()).__contains__
    restrictive = (
        (items.ids[name], item, spellings, is_anchor(item))
        for spellings in items.members.values()
        for name in spellings
        for item in items.restrictive[name]
    )
    dataset.execute("lookup.clear_inputs")
    dataset.copy_rows("lookup.copy_restrictive", restrictive)
    dataset.copy_rows("lookup.copy_itemsets", itemsets)
    dataset.execute("lookup.analyze_inputs")


def build(items: Items, working: Subset) -> None:
    parameters = {
        "restrictive": [items.ids[name] for name in items.restrictive],
        "shortest": min(len(pattern.items) for pattern in items.named.policy.patterns),
    }
    tables = {"rows": working.of("transaction_items"), "table": working.of("transactions")}
    items.dataset.execute("lookup.build", parameters, **tables)


def counts_in_all_copies(dataset: Dataset) -> Counter[Itemset]:
    """As the last run left them."""
    return Counter({tuple(items): n or 0 for items, n in dataset.execute("lookup.in_all_copies")})


def count(
    dataset: Dataset, baskets: Composable, parameters: Parameters | None = None
) -> Counter[Itemset]:
    counted = dataset.execute("lookup.count_itemsets", parameters, baskets=baskets)
    return Counter({tuple(items): support for items, support in counted})


def count_departed(dataset: Dataset) -> Counter[Itemset]:
    """A reader who keeps every copy still has the transactions that have left the source."""
    departed = dataset.field("departed")
    return count(dataset, dataset.compose("fragment.departed_baskets", table=departed))


def count_known(dataset: Dataset) -> Counter[Itemset]:
    return count(dataset, dataset.compose("fragment.known_baskets"))


def forget_departed(dataset: Dataset, days: int) -> None:
    """Take the transactions that `purge` is about to erase out of the totals."""
    due = dataset.compose("fragment.departed_baskets", table=dataset.compose("fragment.due"))
    erased = count(dataset, due, {"days": days})
    itemsets = [",".join(map(str, items)) for items in erased]
    dataset.execute(
        "lookup.subtract_from_copies", {"itemsets": itemsets, "supports": list(erased.values())}
    )
