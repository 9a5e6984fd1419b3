"""The paper's steps 1 and 2: lookup tables of the sensitive transactions, in the paper's order."""

from pgveil.dataset.items import Items
from pgveil.policy import Itemset


def install(items: Items) -> None:
    """Put the restrictive items and the policy's itemsets where the lookups can join them."""
    dataset, policy = items.dataset, items.named.policy
    supports = items.policy_supports
    patterns: dict[Itemset, int | None] = {
        part: None for pattern in policy.patterns for part in pattern.parts()
    }
    patterns |= {pattern.items: number for number, pattern in enumerate(policy.patterns)}
    itemsets = [(n, list(its), min(its, key=supports.__getitem__)) for its, n in patterns.items()]
    anchors = {anchor for *_, anchor in itemsets}
    restrictive = (
        (items.ids[name], item, spellings, item in anchors)
        for spellings in items.members.values()
        for name in spellings
        for item in items.restrictive[name]
    )
    dataset.execute("lookup.create_inputs")
    dataset.copy_rows("lookup.copy_restrictive", restrictive)
    dataset.copy_rows("lookup.copy_itemsets", itemsets)
    dataset.execute("lookup.analyze_inputs")


def build(items: Items, *, same_policy: bool) -> None:
    dataset = items.dataset
    rows = "transaction_items" + (" of fragment.sensitive_or_pending" if same_policy else "")
    parameters = {
        "restrictive": [items.ids[name] for name in items.restrictive],
        "shortest": min(len(pattern.items) for pattern in items.named.policy.patterns),
    }
    dataset.execute("lookup.build", parameters, rows=dataset.field(rows))
