"""The view's transactions as baskets, one a line, with spaces between the items."""

from contextlib import closing
from pathlib import Path

from pgveil.database.copying import copy_blocks
from pgveil.database.statements import listed
from pgveil.errors import InputError
from pgveil.exporting.view_reader import Exported, ViewReader, reference
from pgveil.files.reader import read_lines
from pgveil.job.source import Source

_ADVICE = "Export to a .csv file instead."


def write_baskets(view: ViewReader, path: Path) -> Exported:
    item = reference(view.item)
    items = {name for (name,) in view.execute("export.items", column=item)}
    _refuse_spaces(items)
    baskets = rows = 0
    blocks = copy_blocks(
        view, "export.baskets", order=listed(map(reference, view.keys)), column=item
    )
    with path.open("wb") as file, closing(blocks):
        for block in blocks:
            file.write(block.data.replace(b"\f", b""))
            baskets += block.rows
            rows += block.rows + block.data.count(b" ")
    if rows and _read_back(path) != (baskets, rows, items):
        raise InputError(
            "A .dat file of this release would not read back as the same baskets: some items "
            f"would be taken for separators, quotes, comments or a header. {_ADVICE}"
        )
    return Exported(rows)


def _refuse_spaces(items: set[str]) -> None:
    if spaced := [item for item in items if item.split() != [item]]:
        message = "A .dat file separates items with spaces, so it cannot hold {}. " + _ADVICE
        raise InputError(
            message.format("items that contain white space or are empty"),
            named=message.format(f"the item {min(spaced)!r}"),
        )


def _read_back(path: Path) -> tuple[int, int, set[str]] | None:
    """The baskets, rows and items that a job would find in the file, if it could read it."""
    try:
        with read_lines(Source(file=path, layout="baskets")) as lines:
            counts = [(len(batch.sizes), len(batch.items)) for batch in lines.batches]
    except InputError:
        return None
    return sum(count[0] for count in counts), sum(count[1] for count in counts), set(lines.items)
