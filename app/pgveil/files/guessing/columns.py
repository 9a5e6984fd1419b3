"""A column of sampled cells, and what its name and its values suggest."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, groupby, islice

from pgveil.files.booleans import boolean, is_held
from pgveil.files.header import is_unnamed
from pgveil.files.rows import Row

_ID = "(id|no|nr|num|number|code|key|ref|uuid)"
_ORDER = "(transaction|trans|txn|order|invoice|basket|receipt|bill|ticket|cart|sale|session|visit)"
_PRODUCT = "(product|article|stock|variant|material|goods)"
_ROLES = {
    "key": f".*{_ORDER}s?{_ID}|{_ORDER}|transactions|tid",
    "buyer": f"(customer|member|user|client|card|household){_ID}?",
    "item code": f"sku{_ID}?|{_PRODUCT}{_ID}|item{_ID}|ean|upc|gtin|barcode",
    "item name": rf"(item|{_PRODUCT})s?(name|description|desc|title|list|set)?\d*",
    "item": ".*(sku|(product|item)(id|code|name))",
    "outlet": f".*(store|outlet|shop|branch|till|register|terminal){_ID}?",
    "quantity": ".*(quantity|qty?)",
    "id": "id",
}
ITEMS = ("item code", "item name", "item")  # the likeliest first

NUMBER = r"[-+$€£]?\d[\d.,:/ +-]*"
DECIMAL = r"[-$€£]?\d*[.,](?!0$)\d+ ?[€%]?"
_SERIAL = rf"(?i:(?:{_ORDER}|t|tx|tid|id|o|ord|inv)[ _#-]?|#)?\d{{1,30}}"
_TIME = r"(\S+[ T])?\d\d?:\d\d.*"
_CODE = r"[^\s@]*\d[^\s@]*"
_DATE = r"(\d{1,4}([-/.])(\d\d?|[A-Z][a-z]{2})\2\d{1,4}|20\d\d[01]\d[0-3]\d)([ T].*)?"


class Column:
    def __init__(self, name: str, number: int, cells: list[str]) -> None:
        self.name, self.number, self.cells, self.role = name, number, cells, role(name)
        counts = Counter(filter(None, cells))
        self.values, held = counts.keys(), list(map(is_held, counts))
        self.filled = 1 - cells.count("") / max(len(cells), 1)
        self.is_full = self.filled > 0.9
        self.is_unique = self.is_full and len(counts) == counts.total()
        self.is_date = self.share(_DATE) > 0.9
        self.is_time = self.share(_TIME) > 0.9
        self.is_text = self.share(NUMBER) < 0.5
        self.is_serial = self.share(_SERIAL) == 1
        self.is_measure = self.is_date or self.share(f"{DECIMAL}|{_TIME}") > 0.2
        self.is_code = self.is_full and not self.is_measure and self.share(_CODE) > 0.9
        # Quantities, sizes and line numbers are small numbers.
        small = [re.fullmatch(r"(-?\d\d?(\.0)?)?", cell) for cell in cells[:200]]
        self.is_count = sum(map(bool, small)) > 0.9 * len(small)
        self.is_flags = None not in map(boolean, counts)
        self.is_sparse = sum(compress(counts.values(), held)) < 0.9 * len(cells)
        # A stray word among amounts is a fault for the reader to report, not a reason to drop them.
        is_id = self.role in ("key", "buyer", "id", *ITEMS)
        self.is_amount = bool(counts) and not is_id and 2 * held.count(None) <= len(counts)

    def share(self, pattern: str) -> float:
        values = list(islice(self.values, 200))
        return sum(map(bool, map(re.compile(pattern).fullmatch, values))) / max(len(values), 1)


def columns_of(names: Sequence[str], rows: Sequence[Row]) -> list[Column]:
    """A column without a name is empty, or has the row numbers of R or pandas."""
    return [
        Column(name, i + 1, [row[i].strip() if i < len(row) else "" for row in rows])
        for i, name in enumerate(names)
        if not is_unnamed(name)
    ]


def role(name: str) -> str | None:
    return next((one for one in _ROLES if re.fullmatch(_ROLES[one], letters(name))), None)


def named(columns: Sequence[Column], *roles: str) -> list[Column]:
    """The columns whose names have the first of the roles that any has."""
    return next(filter(None, ([c for c in columns if c.role == one] for one in roles)), [])


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def kind(cell: str) -> str:
    """The spelling of a cell apart from its numbers."""
    return re.sub(r"\d+", "0", cell)


def groups(*columns: Column) -> int:
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def runs(*columns: Column) -> int:
    return sum(1 for _ in groupby(zip(*(column.cells for column in columns), strict=True)))


def is_grouped(*columns: Column) -> bool:
    """Whether values repeat, and rows with equal values stand together."""
    return 1 < runs(*columns) < min(len(columns[0].cells), 1.05 * groups(*columns))
