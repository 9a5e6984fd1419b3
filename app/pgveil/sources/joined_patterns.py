"""A basket that is written unlike the others is read as one item, and so hides nothing."""

from collections.abc import Sequence
from contextlib import suppress

from pgveil.errors import InputError
from pgveil.files.marks import pieces
from pgveil.job.model import Job
from pgveil.patterns.named_policy import ListedPattern, read_policy


def refuse_joined_patterns(job: Job, items: Sequence[str], spaces: bool) -> None:
    """Refuses an item such as `beer;diapers` that spells out a pattern. Others are just items.

    `spaces` says that they separate the items of this file.
    """
    known = set(items)
    joined = {item: held for item in items if len(held := pieces(item, spaces) & known) > 1}
    for pattern in _patterns(job) if joined else ():
        for item, held in joined.items():
            if len(set(pattern.items)) > 1 and held.issuperset(pattern.items):
                message = (
                    f"{job.source.file}: one cell joins items, all those of {pattern.label}, and "
                    "would be released as an item. Write its row like the others, or list the "
                    "cell in source.ignore."
                )
                raise InputError(message, named=f"{message} The cell reads {item[:80]!r}.")


def _patterns(job: Job) -> list[ListedPattern]:
    with suppress(InputError):  # `mine` needs none, and other commands have reported the error
        return read_policy(job).listed
    return []
