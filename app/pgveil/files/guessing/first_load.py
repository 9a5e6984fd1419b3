"""Reasons to refuse a job's first load. A file that is read wrongly hides nothing."""

from collections import Counter
from itertools import chain

import numpy as np

from pgveil.files.faults import fault
from pgveil.files.guessing.guess import guess_file
from pgveil.files.lines import Batch, Lines
from pgveil.files.marks import MARK, pieces
from pgveil.files.rows import NULLS
from pgveil.job.source import Source

JOINED = "a cell joins items, unlike those of other rows. Write every basket alike."
_LOOKS = {  # by the first key that `init` would set otherwise than the job
    "item": "a table, such as order lines. Name its columns in source.transaction and source.item",
    "layout": "a one-hot matrix, packed baskets or a table of attributes. Set source.layout",
    "transaction": "rows that each start with an id. Name its column in source.transaction",
    "ignore_columns": "baskets beside a column such as their size. Set source.ignore_columns",
    "ignore": "a matrix with a column that is no item. List it in source.ignore",
    "skip": "baskets below a header or a title. Pass over it with source.skip",
    "item_separator": "baskets between brackets or in one cell. Set source.item_separator",
}


def check_layout(given: Source, settled: Source) -> None:
    """Refuses a file that `init` would read otherwise, unless the job names its layout.

    A matrix is checked all the same, since any number in it counts as a quantity, even an id.
    """
    if given.layout not in (None, "onehot"):
        return
    source = settled if given.layout else given.with_keys(sheet=settled.sheet)
    guesses = guess_file(source, whole=False)
    keys = [key for key in _LOOKS if key != "skip" or not given.named_columns]
    differ = [[k for k in keys if getattr(one.source, k) != getattr(settled, k)] for one in guesses]
    if given.layout and [] in differ:  # the job has chosen one of the rivals
        return
    for cause in chain(*differ or [["item"]]):
        insist = "" if given.layout else f' If not, set source.layout = "{settled.layout}".'
        raise fault(given.path, f"this looks like {_LOOKS[cause]}, or use `pgveil init`.{insist}")


class Watch:
    """What only the whole file shows. Ask once the batches of `lines` have been read."""

    def __init__(self, lines: Lines) -> None:
        self._items = lines.items
        self._alone: set[int] = set()  # items that fill a row
        self.key_markers: set[str] = set()
        lines.batches = map(self._see, lines.batches)

    def _see(self, batch: Batch) -> Batch:
        self._alone.update(batch.items[np.cumsum(batch.sizes)[batch.sizes == 1] - 1].tolist())
        self.key_markers |= NULLS.intersection(chain(*batch.keys))
        return batch

    def joined_cell(self, given: Source, settled: Source) -> str | None:
        """A basket with another separator would be released as one item, its pattern intact."""
        if given.layout or settled.layout != "baskets":
            return None
        spaces, known = settled.separator == " ", set(self._items)
        alone = map(self._items.__getitem__, sorted(self._alone))
        split = {cell: parts for cell in alone if len(parts := pieces(cell, spaces)) > 1}
        if 2 * len(split) > len(self._alone):
            known |= {part for part, n in Counter(chain(*split.values())).items() if n > 1}
        joined = [cell for cell, parts in split.items() if len(parts & known) > 1]
        marked = filter(MARK.search, self._items if spaces and not given.separator else ())
        return next(chain(joined, marked), None)

    def check(self, given: Source, settled: Source) -> None:
        # A program writes one marker, so several among the items more likely mean what they say.
        in_items = NULLS.intersection(self._items)
        markers = self.key_markers or (in_items - {"NULL"} if len(in_items) == 1 else ())
        if markers and given.null is None:
            advice = f"If so, set source.null = ['{min(markers)}']. If not, set source.null = []."
            raise fault(given.path, f"{min(markers)} may stand for an empty cell. {advice}")
        if cell := self.joined_cell(given, settled):
            message = f'{JOINED} If it is one item, set source.layout = "baskets".'
            raise fault(given.path, message, detail=f"The cell reads {cell[:80]!r}.")
