"""The summary of a run or a plan."""

from decimal import Decimal

from pgveil.cli.terminal import itemset, percent, print_json, say, table, warn
from pgveil.suggest import counted
from pgveil.summary import PartnerEffect, PatternEffect, Summary

_LOST_SHOWN = 10


def show(summary: Summary, as_json: bool, names: bool) -> None:
    warn(summary.warnings)
    if as_json:
        print_json(summary.as_json(names))
        return
    say(f"Database: {summary.database}")
    say_source(summary.transactions, summary.items, summary.rows)
    if summary.skipped_rows:
        say(f"Not released: {summary.skipped_rows:,} rows with no key, no item or an ignored item")
    if summary.outcome == "unchanged":
        say(f"Nothing has changed since the last run. Still published: {summary.view}.")
        return
    _patterns(summary, names)
    _groups(summary, names)
    _victims(summary, names)
    _waiting(summary, names)
    _losses(summary, names)
    _figures(summary)
    _holds(summary, names)


def say_source(transactions: int, items: int, rows: int) -> None:
    say(f"Source: {transactions:,} transactions, {items:,} items, {rows:,} rows")


def _holds(summary: Summary, names: bool) -> None:
    planned = summary.outcome == "planned"
    if summary.holds:
        say()
    for hold in summary.holds:
        say(f"{'Hold' if planned else 'Approved'} ({hold.reason}): {hold.text(names)}")
    if summary.holds and planned:
        say(f"A run would be held. To go ahead, run the job with --approve {summary.approval}.")


def _patterns(summary: Summary, names: bool) -> None:
    rows = [
        (
            itemset(pattern.items) if names else pattern.label,
            ", ".join(pattern.targets),
            pattern.support_before,
            pattern.support_after,
            _remark(pattern),
        )
        for pattern in summary.patterns
    ]
    say()
    table(("Pattern", "Below", "Before", "After", ""), rows)


def _remark(pattern: PatternEffect) -> str:
    if pattern.already_out:
        return f"{pattern.already_out:,} already out"
    if pattern.left_alone:
        return "at chance; left alone" if "chance" in pattern.targets else "left alone"
    return ""


def _groups(summary: Summary, names: bool) -> None:
    rows = [
        (g.group if names else g.label, g.items, g.deletions, percent(g.deletions / (g.rows or 1)))
        for g in summary.groups
    ]
    if rows:
        say()
        table(("Group", "Items", "Deletions", "Share of its rows"), rows)


def _waiting(summary: Summary, names: bool) -> None:
    if summary.waiting and names:
        say()
        table(("Not in the product list", "Rows waiting"), list(summary.waiting.items()))


def _victims(summary: Summary, names: bool) -> None:
    if not summary.victims or (summary.groups and not names):
        return
    sums = list(dict.fromkeys(name for item in summary.victims for name in item.sums if names))
    lines = any(item.sums or item.lines != item.deletions for item in summary.victims)
    rows = [
        (
            item.item if names else item.label,
            item.deletions,
            *[item.lines] * lines,
            *(Decimal(item.sums[name]) if name in item.sums else None for name in sums),
        )
        for item in summary.victims
    ]
    say()
    table(("Item", "Deletions", *["Lines"] * lines, *(f"Sum of {name}" for name in sums)), rows)


def _losses(summary: Summary, names: bool) -> None:
    if summary.lost and names:
        say()
        rows = [(itemset(lost.items), lost.support) for lost in summary.lost]
        table(("No longer frequent", "Support before"), rows, _LOST_SHOWN)
    if summary.comparison:
        trials = [(t.strategy, t.deletions, t.lost_itemsets, t.seconds) for t in summary.comparison]
        say()
        table(("Strategy", "Deletions", "Lost itemsets", "Seconds"), trials)


def _figures(summary: Summary) -> None:
    how = summary.strategy + (", proven the least" if summary.proven else "")
    say()
    say(f"Deletions: {summary.deletions:,} ({summary.new_deletions:,} new, by {how})")
    if summary.lost_itemsets is not None:
        say(f"Lost itemsets: {summary.lost_itemsets:,}")
    say(f"Sanitization rate: {percent(summary.sanitization_rate)}")
    say(f"Dissimilarity: {percent(summary.dissimilarity)}")
    say(f"Time: {summary.seconds:.2f} s")
    if summary.outcome == "planned":
        for partner in summary.partners:
            say(f"{partner.view} would have {partner.rows:,} rows.")
        which = "no view has" if summary.partners else f"{summary.view} has not"
        say(f"This is a plan: {which} changed.")
        return
    whole = PartnerEffect(summary.job, summary.view, None, summary.inserted, summary.removed)
    for one in summary.partners or [whole]:
        added = counted(one.inserted, "row")
        say(f"Published {one.view}: {added} added, {one.removed:,} removed.")
