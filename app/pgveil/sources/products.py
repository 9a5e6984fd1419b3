"""Reading the job's product list, from a file, a table or a query."""

from collections.abc import Iterable, Sequence

from psycopg.sql import SQL, Identifier

from pgveil.database.relations import pick_name, read_only
from pgveil.database.statements import listed
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.files.rows import NULLS
from pgveil.job.groups import Products
from pgveil.job.model import Job
from pgveil.patterns.products import NO_PRODUCTS, ProductList
from pgveil.sources.databases import source_database
from pgveil.suggest import fold
lazy from pgveil.files.product_list import read_table

Rows = Iterable[Sequence[str]]


def read_products(dataset: Dataset, job: Job, wanted: Iterable[str]) -> ProductList:
    """The items, with the wanted columns. Call it in the data set's transaction."""
    columns, products = sorted(set(wanted)), job.products
    if not columns:
        return NO_PRODUCTS
    if products is None:
        raise InputError(
            f'The job needs a product list with the column "{columns[0]}". Add [products], with '
            "its file, table or query."
        )
    names = [products.item or dataset.shape.item.name, *columns]
    if products.file:
        found = _from_file(job, products, names)
    else:
        found = _from_database(dataset, job, products, names)
    rows = [row for row in found if row[0].strip()]
    if not rows:
        raise InputError("The product list is empty. If it is being loaded, try again later.")
    items, *values = zip(*rows, strict=True)
    return ProductList(items, dict(zip(columns, values, strict=True)))


def _from_file(job: Job, products: Products, names: list[str]) -> Rows:
    """A null marker is a blank, unless a group asks for it, as for the region "NA"."""
    assert products.file
    try:
        header, rows = read_table(products.file, products.encoding or job.source.encoding)
    except OSError as error:
        raise InputError(f"Cannot read {products.file}: {error.strerror}.") from None
    item, *places = (header.index(name) for name in _picked(header, names))
    columns = list(zip(places, (_markers(job, name) for name in names[1:]), strict=True))
    return {
        (row[item], *("" if row[place] in markers else row[place] for place, markers in columns))
        for row in rows
    }


def _markers(job: Job, column: str) -> set[str]:
    asked = {fold(v) for group in job.groups.values() for v in group.where.get(column, ())}
    return {marker for marker in NULLS if fold(marker) not in asked}


def _from_database(dataset: Dataset, job: Job, products: Products, names: list[str]) -> Rows:
    """The rollback lets go of its tables, which would otherwise count as the source's."""
    with (
        dataset.connection.transaction(force_rollback=True),
        source_database(dataset, job) as database,
    ):
        session = database.session
        relation = database.relation(products.table, products.query, "products")
        cell = SQL("coalesce({}::pg_catalog.text COLLATE pg_catalog.\"C\", '')").format
        cells = listed(cell(Identifier(name)) for name in _picked(list(relation.columns), names))
        with read_only(session, "The product list's query or view"):
            found = session.execute("source.products", columns=cells, relation=relation.name)
            return found.fetchall()


def _picked(known: list[str], names: list[str]) -> list[str]:
    item, *columns = names
    return [
        pick_name(known, item, "products.item: the product list"),
        *(pick_name(known, column, "The product list") for column in columns),
    ]
