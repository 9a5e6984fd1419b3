"""`pgveil mine`: the frequent itemsets or rules of the source or the release."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from pgveil.errors import InputError
from pgveil.job.thresholds import option, parse_percentage, parse_threshold
from pgveil.mining import query
from pgveil.operations.session import JobPath, find_job, locked, open_session
from pgveil.progress import Clock, Listener
from pgveil.store.baskets import read_release, read_source
from pgveil.store.load import loading


@dataclass(frozen=True)
class Mined:
    database: str
    min_support: int
    findings: query.Findings


def mine(
    job: JobPath,
    *,
    database: str | None = None,
    released: bool = False,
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
    """Thresholds are spelt as in a job file, whose [mining] table gives their defaults."""
    clock = Clock(progress)
    spec, location = find_job(job, database)
    threshold = option("support", min_support, parse_threshold) or spec.mining.min_support
    confidence = option("confidence", min_confidence, parse_percentage)
    lift = option("lift", min_lift, lambda value: Fraction(str(value)))
    if threshold is None:
        raise InputError("Say what counts as frequent: min_support in [mining], or --min-support.")
    with open_session(location) as session:
        if released:
            workspace, _ = session.released(spec.name)
            with workspace.transaction(), clock.phase("read baskets"):
                baskets, names = read_release(workspace, {})
        else:
            workspace = session.enrol(spec.name)
            with locked(workspace), loading(workspace, spec, clock), clock.phase("read baskets"):
                baskets, names = read_source(workspace)
    wanted = query.Query(
        threshold.among(baskets.transactions),
        kind,
        rules,
        confidence or spec.mining.min_confidence,
        lift,
        (containing,) if isinstance(containing, str) else tuple(containing),
        min_length,
        max_length,
        top,
    )
    with clock.phase("mine"):
        return Mined(session.database, wanted.min_support, query.mine(baskets, names, wanted))
