"""What a job would show, or to whom, that its last release did not."""

from collections.abc import Iterator, Mapping, Sequence

from pgveil.catalogue.releases import ViewRecord
from pgveil.job.model import Job
from pgveil.release.view import View
from pgveil.shape import Shape


def additions(
    job: Job, views: Sequence[View], before: Mapping[str, ViewRecord], shape: Shape
) -> Iterator[str]:
    """`shape` is that of the last release."""
    for view in views:
        record, part = before.get(view.name), view.slice
        if record is None:
            yield f'the partner "{view.name}"' if part else "a view of all its rows"
            continue
        whose = f' for "{view.name}"' if part else ""
        shown = {c.name.lower() for c in (record.slice.shape if record.slice else shape).columns}
        for column in view.dataset.shape.columns:
            if column.name.lower() not in shown:
                yield f'the column "{column.name}"{whose}'
        for role in job.audiences[view.name].grant:
            if role not in record.readers:
                yield f'the reader "{role}"{whose}'
        if record.slice and (part is None or part.shows_more_rows_than(record.slice)):
            yield f'a wider slice for "{view.name}"'
