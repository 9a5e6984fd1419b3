"""Reading the facts of a release, whether it is published or only planned."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from psycopg.sql import Composable

from pgveil.auditing.facts import DateSpan, Facts, Recipient, Undercount, Withheld
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import Items
from pgveil.release import sums
from pgveil.release.sums import Total
from pgveil.release.view import View

_DATE = {"date": r"^[0-9]{4}-(0[1-9]|1[0-2])-[0-3][0-9](?![0-9])"}


def planned_facts(items: Items, views: Sequence[View], release: Composable) -> Facts:
    """In a plan's transaction, once the victims are chosen."""
    dataset, audiences = items.dataset, items.named.job.audiences
    recipients = [_recipient(v, v.granted_by_hand().union(audiences[v.name].grant)) for v in views]
    return _read(items, dataset, recipients, release, dataset.field("victims"))


def published_facts(items: Items, view: View, shown: View) -> Facts:
    """`shown` is the view with the columns that it has now, whoever defined them."""
    victims = None
    if not view.is_edited() and _has_lines_of_victims(items.dataset):
        shown = view
        victims = view.compose("slice.missing") if view.slice else view.field("ledger")
    recipients = [_recipient(one, one.readers()) for one in shown.parts()]
    return _read(items, shown.dataset, recipients, shown.compose("audit.view_rows"), victims)


def _recipient(view: View, readers: Iterable[str]) -> Recipient:
    columns = tuple(column.name for _, column in view.dataset.shape.stored)
    part = (view.slice.where, tuple(view.slice.holding)) if view.slice else ({}, ())
    return Recipient(view.full_name(), tuple(sorted(readers)), columns, *part)


def _has_lines_of_victims(dataset: Dataset) -> bool:
    """A later plan may have loaded other columns, or a source that old orders have left."""
    source = dataset.intact_source()
    if source is None or source.shape != dataset.shape:
        return False
    loaded = sums.of_rows(dataset, [], dataset.field("ledger"))
    victims = sums.of_ledger(dataset).items()
    return all(item in loaded and loaded[item].lines >= rows.lines for item, rows in victims)


def _read(
    items: Items,
    dataset: Dataset,
    recipients: Sequence[Recipient],
    release: Composable,
    victims: Composable | None,
) -> Facts:
    """Without `victims`, the loaded lines do not fit the release, so only rows can be counted."""
    quantities = sums.quantities(dataset) if victims else []
    units = next((quantity for quantity in quantities if quantity.kind == "units"), None)
    money = next((quantity for quantity in quantities if quantity.kind == "money"), None)
    wanted = [quantity for quantity in (units, money) if quantity]
    names = units.name if units else None, money.name if money else None
    kept = sums.of_release(dataset, wanted, release)
    gone = sums.of_rows(dataset, wanted, victims) if victims else sums.of_ledger(dataset)

    def hardest_hit(groups: Mapping[str, Collection[str]]) -> dict[str, Undercount]:
        found = {
            name: _undercount(
                [gone[m] for m in members if m in gone],
                [kept[m] for m in members if m in kept],
                *names,
            )
            for name, members in sorted(groups.items())
            if any(member in gone for member in members)
        }
        return dict(sorted(found.items(), key=lambda pair: _by_share(pair[1].lines)))

    return Facts(
        recipients=tuple(recipients),
        dates=tuple(_dates(dataset, release)),
        units_from=names[0],
        money_from=names[1],
        released_lines=sum(total.lines for total in kept.values()),
        total=_undercount(list(gone.values()), list(kept.values()), *names),
        products=hardest_hit({item: [item] for item in gone}),
        groups=hardest_hit(items.resolved.groups),
    )


def _by_share(lines: Withheld) -> tuple[float, Decimal]:
    return -(lines.share or 0), -(lines.part or Decimal())


def _undercount(
    gone: Sequence[Total], kept: Sequence[Total], units: str | None, money: str | None
) -> Undercount:
    def withheld(name: str | None) -> Withheld:
        return Withheld(_add(gone, name), _add([*gone, *kept], name))

    return Undercount(
        withheld(None), withheld(units) if units else None, withheld(money) if money else None
    )


def _add(totals: Sequence[Total], name: str | None) -> Decimal | None:
    """A quantity, or without a name the lines."""
    values = [total.sums[name] if name else Decimal(total.lines) for total in totals]
    return None if None in values else sum(filter(None, values), Decimal())


def _dates(dataset: Dataset, release: Composable) -> Iterator[DateSpan]:
    for stored, column in (*dataset.shape.stored_keys, *dataset.shape.stored_values):
        fields = {"column": stored, "upcoming": release}
        if dataset.row("facts.holds_dates", _DATE, **fields)[0]:
            yield DateSpan(column.name, *dataset.row("facts.span_of_dates", _DATE, **fields))
