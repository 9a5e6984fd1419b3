"""Reading the facts of a release, whether it is published or only planned."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from psycopg.sql import Composable

from pgveil.auditing.facts import DateSpan, Facts, Shortfall, Withheld
from pgveil.catalogue.releases import last_release
from pgveil.dataset.dataset import Dataset
from pgveil.release import sums
from pgveil.release.sums import Total
from pgveil.release.view import View

_DATE = {"date": r"^[0-9]{4}-(0[1-9]|1[0-2])-[0-3][0-9](?![0-9])"}


def planned_facts(view: View, release: Composable, grant: Iterable[str]) -> Facts:
    """In a plan's transaction, once the victims are chosen."""
    readers = view.granted_by_hand().union(grant)
    return _read(view, readers, release, view.field("tmp.victims"))


def published_facts(view: View) -> Facts:
    """`view` has the columns that it has now, whoever defined them."""
    last, victims = last_release(view.dataset.job), None
    assert last
    dataset = view.dataset.shaped(last.shape)
    if not view.is_edited() and _has_lines_of_victims(dataset):
        view, victims = View(dataset, view.name), dataset.field("ledger")
    return _read(view, view.readers(), view.compose("audit.view_rows"), victims)


def _has_lines_of_victims(dataset: Dataset) -> bool:
    """A later plan may have loaded other columns, or a source that old orders have left."""
    source = dataset.intact_source()
    if source is None or source.shape != dataset.shape:
        return False
    loaded = sums.of_rows(dataset, [], dataset.field("ledger"))
    victims = sums.of_ledger(dataset).items()
    return all(item in loaded and loaded[item].lines >= rows.lines for item, rows in victims)


def _read(
    view: View, readers: Iterable[str], release: Composable, victims: Composable | None
) -> Facts:
    """Without `victims`, the loaded lines do not fit the release, so only rows can be counted."""
    dataset = view.dataset
    quantities = sums.quantities(dataset) if victims else []
    units = next((quantity for quantity in quantities if quantity.kind == "units"), None)
    money = next((quantity for quantity in quantities if quantity.kind == "money"), None)
    wanted = [quantity for quantity in (units, money) if quantity]
    names = units.name if units else None, money.name if money else None
    kept = sums.of_release(dataset, wanted, release)
    gone = sums.of_rows(dataset, wanted, victims) if victims else sums.of_ledger(dataset)
    products = {
        item: _shortfall([gone[item]], [kept[item]] if item in kept else [], *names)
        for item in sorted(gone, key=lambda item: (-gone[item].lines, item))
    }
    return Facts(
        view=view.full_name(),
        readers=tuple(sorted(readers)),
        columns=tuple(column.name for _, column in dataset.shape.stored),
        dates=tuple(_dates(dataset, release)),
        units_from=names[0],
        money_from=names[1],
        released_lines=sum(total.lines for total in kept.values()),
        total=_shortfall(list(gone.values()), list(kept.values()), *names),
        products=dict(sorted(products.items(), key=lambda pair: -(pair[1].lines.share or 0))),
    )


def _shortfall(
    gone: Sequence[Total], kept: Sequence[Total], units: str | None, money: str | None
) -> Shortfall:
    def withheld(name: str | None) -> Withheld:
        return Withheld(_add(gone, name), _add([*gone, *kept], name))

    return Shortfall(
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
