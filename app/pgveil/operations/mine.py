"""`pgveil mine`: the frequent itemsets or rules of the source or the release."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pgveil.catalogue import jobs
from pgveil.database.session import open_session
from pgveil.dataset.baskets import read_release, read_source
from pgveil.dataset.lock import locked
from pgveil.errors import InputError
from pgveil.job.thresholds import option, parse_percentage, parse_threshold
from pgveil.mining import query
from pgveil.operations.finding import JobPath, find_job, find_release, find_view
from pgveil.patterns.levels import Level
from pgveil.progress import Clock, Listener
from pgveil.sources.load import loading
from pgveil.sources.products import read_products


@dataclass(frozen=True)
class Mined:
    database: str
    min_support: int
    findings: query.Findings
    by: str | None  # the product column whose values stand for the items
    warnings: list[str]


def mine(
    job: JobPath,
    *,
    database: str | None = None,
    released: bool = False,
    partner: str | None = None,
    by: str | None = None,
    min_support: int | str | None = None,
    kind: query.Kind = "all",
    rules: bool = False,
    min_confidence: str | None = None,
    min_lift: float | None = None,
    containing: Sequence[str] = (),
    min_length: int = 1,
    max_length: int | None = None,
    top: int | None = None,
    progress: Listener | None = None,
) -> Mined:
    """Thresholds are spelt as in a job file, whose [mining] table gives their defaults.

    `containing` may name groups. `by` is a product column, whose values then stand for the items.
    """
    clock = Clock(progress)
    spec, location = find_job(job, database)
    threshold = option("support", min_support, parse_threshold) or spec.mining.min_support
    confidence = option("confidence", min_confidence, parse_percentage)
    lift = option("lift", min_lift, lambda value: Fraction(str(value)))
    if threshold is None:
        raise InputError("Say what counts as frequent: min_support in [mining], or --min-support.")
    containing = (containing,) if isinstance(containing, str) else tuple(containing)
    level = Level.of(spec, by, containing)
    with open_session(location) as session:
        if released or partner:
            view = find_view(find_release(session, spec.name)[0], partner)
            with view.dataset.transaction(keep=False), clock.phase("read baskets"):
                baskets, names = read_release(view)
                products = read_products(view.dataset, spec, level.product_columns)
        else:
            with (
                locked(jobs.register(session, spec.name)) as dataset,
                loading(dataset, spec, clock) as loaded,
                clock.phase("read baskets"),
            ):
                baskets, names = read_source(loaded.dataset)
                products = read_products(loaded.dataset, spec, level.product_columns)
    wanted = query.Query(
        threshold.among(baskets.transactions),
        kind,
        rules,
        confidence or spec.mining.min_confidence,
        lift,
        containing,
        min_length,
        max_length,
        top,
    )
    with clock.phase("mine"):
        roll_up = level.roll_up(names, products)
        asked = tuple(level.wanted(name, roll_up.names, names) for name in containing)
        found = query.mine(roll_up(baskets), roll_up.names, replace(wanted, containing=asked))
    return Mined(
        session.database, wanted.min_support, found, by, list(level.warnings(names, products))
    )
