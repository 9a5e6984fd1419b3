"""Small source files for the readers' tests."""

from contextlib import contextmanager

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pgveil.errors import InputError
from pgveil.files.guessing.first_load import Watch, check_layout
from pgveil.files.guessing.settle import settle
from pgveil.files.reader import read_settled
from pgveil.job.source import Source

ORDER_LINES = {"transaction": "order_id", "item": "sku"}


def write(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def parquet(folder, **columns):
    pq.write_table(pa.table(columns), folder / "a.parquet")
    return folder / "a.parquet"


@contextmanager
def first_load(source):
    settled = settle(source)
    check_layout(source, settled)
    with read_settled(settled) as lines:
        watch = Watch(lines)
        yield lines
    watch.check(source, settled)


def groups(source):
    """Each group as its items, after its key if it has one."""
    found = []
    with first_load(source) as lines:
        for batch in lines.batches:
            codes = iter(batch.items.tolist())
            for number, size in enumerate(batch.sizes):
                items = [lines.items[next(codes)] for _ in range(size)]
                key = [values[number] for values in batch.keys]
                found.append((*key, items) if key else items)
    return found


def read(path, **keys):
    return groups(Source(file=path, **keys))


def refusal(path, **keys):
    with pytest.raises(InputError) as caught:
        read(path, **keys)
    return str(caught.value).replace(str(path), "FILE")
