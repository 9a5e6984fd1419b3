"""Small source files for the readers' tests."""

import pytest

from pgveil.errors import InputError
from pgveil.files.reader import read_lines
from pgveil.job.source import Source

ORDER_LINES = {"transaction": "order_id", "item": "sku"}


def write(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def groups(source):
    """Each group as its items, after its key if it has one."""
    found = []
    with read_lines(source) as lines:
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
