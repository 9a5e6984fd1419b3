"""Cells as numbers. Each distinct cell is cleaned and checked once."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from pgveil import limits
from pgveil.files.faults import NUL
from pgveil.files.rows import Chunk

NO_ITEM = -1
TOO_LONG = (
    f"an item is over the limit of {limits.ITEM_LENGTH} characters. "
    "Check source.separator, or use product codes."
)


class CellError(Exception):
    """A cell cannot be used. The message says why, without quoting it."""


class Codes(dict[str, int]):
    """Remembers the number that `decode` gives each cell once it is trimmed."""

    def __init__(self, decode: Callable[[str], int]) -> None:
        self._decode = decode
        self._last = ""

    def __missing__(self, cell: str) -> int:
        self._last = trimmed = cell.strip()
        code = self[cell] = self._decode(cell) if trimmed == cell else self[trimmed]
        return code

    def of(self, chunk: Chunk, cells: Iterable[str], count: int) -> NDArray[np.int32]:
        """The numbers of `count` cells, which come from `chunk`."""
        try:
            return np.fromiter(map(self.__getitem__, cells), np.int32, count)
        except CellError as error:
            row = next(i for i, row in enumerate(chunk.rows) if self._last in map(str.strip, row))
            detail = f"The cell reads {self._last[:80]!r}."
            raise chunk.fault(row, str(error), detail=detail) from None


class Vocabulary:
    """Numbers the items by first appearance.

    `check` may refuse a cell. With `names`, each cell stands for the item that it names there.
    """

    def __init__(
        self,
        ignore: Sequence[str],
        check: Callable[[str], None] | None = None,
        names: dict[str, str] | None = None,
    ) -> None:
        self.items: list[str] = []
        self._ignored = {"", *map(str.strip, ignore)}
        self._check = check
        self._names = names or {}
        self._by_item = Codes(self._add)
        self.codes = Codes(self._look_up) if names else self._by_item

    def _look_up(self, cell: str) -> int:
        if cell in self._ignored:
            return NO_ITEM
        if cell not in self._names:
            raise CellError("an item has no @ITEM line, though others do. Add one.")
        return self._by_item[self._names[cell]]

    def _add(self, item: str) -> int:
        if item in self._ignored:
            return NO_ITEM
        if len(item) > limits.ITEM_LENGTH:
            raise CellError(TOO_LONG)
        if "\0" in item:
            raise CellError(NUL)
        if self._check:
            self._check(item)
        self.items.append(item)
        return len(self.items) - 1
