"""When tonight is unlike what the owner last agreed to, a person decides whether it goes out."""

import hmac
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from pgveil.catalogue import origins
from pgveil.catalogue.releases import ReleaseRecord, last_release, published_views
from pgveil.database import job_notes
from pgveil.dataset.slices import defined_slices
from pgveil.errors import Hold
from pgveil.guarantees.audience import additions
from pgveil.job.model import Job
from pgveil.patterns.change import PolicyChange
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.patterns.products import ProductList
from pgveil.policy import Share
from pgveil.release.view import View
from pgveil.slice import Slice
from pgveil.sources.load import Loaded
from pgveil.sources.products import read_products
from pgveil.suggest import counted, some
from pgveil.summary import Summary

_FEW_ROWS = 100  # so many may always leave
_FEW_OCCURRENCES = 0.05  # of a pattern's, which may be taken back when products join its groups
_BY_PRODUCTS = " Products have left its groups: check the product list."


@dataclass(frozen=True)
class Review:
    """One run's job and source beside the last release, which is None before the first."""

    named: NamedPolicy
    job_file: Path
    loaded: Loaded
    last: ReleaseRecord | None
    start_over: bool
    products: ProductList

    @classmethod
    def of(cls, named: NamedPolicy, job_file: Path, loaded: Loaded, start_over: bool) -> Review:
        """Call it in the load's transaction."""
        products = read_products(loaded.dataset, named.job, named.product_columns)
        return cls(named, job_file, loaded, last_release(loaded.dataset.job), start_over, products)

    @property
    def job(self) -> Job:
        return self.named.job

    @property
    def policy_hash(self) -> str:
        return self.named.hash(self.loaded.dataset.job.secret)

    @property
    def warnings(self) -> list[str]:
        return [*self.named.warnings, *self.loaded.findings.warnings]

    @property
    def is_full(self) -> bool:
        """Whether this run counts all transactions afresh, as it does after a full comparison."""
        counted_at, compared_at = (
            self.last and self.last.recounted_at,
            self.loaded.source.compared_at,
        )
        if self.loaded.is_full or not counted_at or self.job.source.is_due(counted_at):
            return True
        return compared_at is not None and compared_at > counted_at

    @cached_property
    def slices(self) -> dict[str, Slice]:
        return defined_slices(self.named, self.loaded.source.shape)

    def views(self) -> list[View]:
        """As the job defines them."""
        return [View.of(self.loaded.dataset, n, self.slices.get(n)) for n in self.job.audiences]

    def blank_summary(self) -> Summary:
        source, database = self.loaded.source, self.loaded.dataset.job.session.database
        views = ", ".join(view.full_name() for view in self.views())
        counts = source.transactions, source.items, source.rows, source.skipped
        return Summary(self.job.name, database, views, self.named.hide.strategy, *counts)

    def holds_of_job(self, *, claim: bool) -> list[Hold]:
        """Those that show before any victim is chosen. `claim` records the job's origins."""
        now = [origin.name for origin in self.loaded.findings.origins]
        before = origins.of_job(self.loaded.dataset.job)
        pooling = self._pooling(now, before, claim)
        return [*self._ledger(), *pooling, *self._source(now, before), *self._audience()]

    def judge(self, summary: Summary, change: PolicyChange | None, leaving: int) -> list[str]:
        """Add the other holds. Return the codes that approve them all, the summary's first.

        `change` is None for a new ledger. A code for a larger loss of rows approves a smaller one.
        """
        if change is None:
            summary.holds += _unmatched(summary)
        else:
            summary.holds += [
                *_loosened(change),
                *_retracts(change, summary),
                *self._shrinks(leaving),
            ]
        shrinks = any(hold.reason == "shrinks" for hold in summary.holds)
        least = math.ceil(10 * self._share(leaving)) if shrinks else 10
        codes = [self._code(summary.holds, tenths) for tenths in range(least, 11) if summary.holds]
        summary.approval = codes[0] if codes else None
        if leaving and (
            filtered := [one.name for one in self.loaded.findings.origins if one.filtered]
        ):
            summary.warnings.append(
                f"{leaving:,} published rows have left, and row-level security applies to the "
                f"job's role on {some(filtered)}. It may be hiding them."
            )
        return codes

    def _code(self, holds: list[Hold], tenths_lost: int) -> str:
        """New orders leave the code valid, and the next release does not."""
        source, release = self.job.source, self.job.release
        meaning = [
            [self.last and self.last.run_id, self.policy_hash, self.start_over, tenths_lost],
            [source.table, source.query, source.file, source.transaction, source.item],
            [release.grant, release.columns, sorted({hold.reason for hold in holds})],
            [[one.grant, self.slices[one.name].as_json()] for one in self.job.partners],
        ]
        text = json.dumps(meaning, default=str).encode()
        return hmac.new(self.loaded.dataset.job.secret, text, "sha256").hexdigest()[:8]

    def _ledger(self) -> Iterator[Hold]:
        note = job_notes.read(self.job_file, self.job.name)
        if note is None:
            return
        newest = note.ledgers.get(job_notes.ledger_id(self.loaded.dataset.job.secret))
        if self.last is None:
            fact = f"has published from {note.database}, and this database has no ledger for it"
        elif newest and newest > self.last.finished_at:
            fact = (
                f"published on {newest:%Y-%m-%d at %H:%M %Z}, and this database's ledger is older"
            )
        else:
            return
        yield Hold(
            "ledger",
            f"The job {fact}. A release from here and that one together reveal the patterns. Name "
            "the right database, or restore the newest dump of the schemas pgveil and released.",
        )

    def _pooling(self, now: list[str], before: list[str], claim: bool) -> Iterator[Hold]:
        job, on_record = self.loaded.dataset.job, self.last is None or self.last.job_file
        new = [origin for origin in now if on_record and origin not in before]
        others = origins.other_jobs(job, new, None if self.last else self.loaded.source.digest)
        shared = [f'the job "{name}" releases {origin} too' for name, origin in others]
        if claim and not origins.save(job, now) and on_record:
            shared.append("another job has just released this source too")
        if shared:
            yield Hold(
                "pooling",
                f"Under a ledger of its own, {some(shared)}. Each release shows rows that the "
                "other has deleted, so whoever gets both can put the patterns back together. Hide "
                "all the patterns in one job, unless the two release different transactions.",
            )

    def _source(self, now: list[str], before: list[str]) -> Iterator[Hold]:
        last = self.last
        if last is None or last.job_file in (None, str(self.job_file)):
            return
        if set(now).isdisjoint(before) and last.source_digest != self.loaded.source.digest:
            yield Hold(
                "source",
                f'The release of "{self.job.name}" was made by {last.job_file} from '
                f"{some(before) or 'a query'}. This job file would replace it with other data. If "
                "they are two jobs, give this one another name.",
            )

    def _audience(self) -> Iterator[Hold]:
        if self.last is None:
            return
        before = published_views(self.loaded.dataset.job)
        if added := list(additions(self.job, self.views(), before, self.last.shape)):
            yield Hold("audience", f"The release would gain {some(added)}.")

    @property
    def _published(self) -> int:
        return self.last.published_rows if self.last else 0

    def _share(self, leaving: int) -> Fraction:
        return Fraction(leaving, max(self._published, leaving))

    def _shrinks(self, leaving: int) -> Iterator[Hold]:
        allowed = self.job.source.may_lose
        if leaving > _FEW_ROWS and self._share(leaving) > allowed:
            yield Hold(
                "shrinks",
                f"{leaving:,} of the {self._published:,} published rows would leave, which is more "
                f"than source.may_lose, {Share(allowed)}. Check that the source is loaded in full.",
            )


def _loosened(change: PolicyChange) -> Iterator[Hold]:
    if patterns := change.loosened:
        yield Hold(
            "loosened",
            f"The job no longer hides {len(patterns):,} of the last release's patterns as well as "
            f"it did, so their new rows would go out: {some(label for label, _ in patterns)} of "
            "the old job file." + _BY_PRODUCTS * bool(change.left),
            f"That is {some(' + '.join(items) for _, items in patterns)}.",
        )


def _retracts(change: PolicyChange, summary: Summary) -> Iterator[Hold]:
    changed = (summary.patterns[number] for number in change.tightened)
    patterns = [pattern for pattern in changed if pattern.already_out]
    for pattern in (summary.patterns[number] for number in change.widened):
        is_many = pattern.already_out > _FEW_OCCURRENCES * pattern.support_before
        patterns += [pattern] * (is_many and summary.already_out > _FEW_ROWS)
    if patterns:
        yield Hold(
            "retracts",
            f"{counted(summary.already_out, 'published row')} would be taken back for "
            f"{some(pattern.label for pattern in patterns)}. Old copies still show them, and "
            "whoever compares the two sees what was taken.",
            f"That is {some(' + '.join(pattern.items) for pattern in patterns)}.",
        )


def _unmatched(summary: Summary) -> Iterator[Hold]:
    if not any(pattern.support_before for pattern in summary.patterns):
        yield Hold(
            "unmatched",
            f"Not one of the job's patterns occurs in the source's "
            f"{summary.transactions:,} transactions, so all {summary.rows:,} rows would go out. "
            "The source may be misread: check source.transaction and source.item.",
        )
