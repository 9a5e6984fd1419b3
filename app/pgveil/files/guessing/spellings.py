"""What the spelling of a name or a value suggests."""

import re

_ID = "(id|no|nr|num|number|code|key|ref|uuid)"
_ORDER = "(transaction|trans|txn|order|invoice|basket|receipt|bill|ticket|cart|sale|session|visit)"
_PRODUCT = "(product|article|stock|variant|material|goods)"

KEY = f".*{_ORDER}s?{_ID}|{_ORDER}|transactions|tid"
BUYER = f"(customer|member|user|client|card|household){_ID}?"
OUTLET = f".*(store|outlet|shop|branch|till|register|terminal){_ID}?"
QUANTITY = ".*(quantity|qty?)"
ITEMS = (  # the likeliest first
    f"sku{_ID}?|{_PRODUCT}{_ID}|item{_ID}|ean|upc|gtin|barcode",
    rf"(item|{_PRODUCT})s?(name|description|desc|title|list|set)?\d*",
    ".*(sku|(product|item)(id|code|name))",
)

NUMBER = r"[-+$€£]?\d[\d.,:/ +-]*"
DECIMAL = r"[-$€£]?\d*[.,](?!0$)\d+ ?[€%]?"
SERIAL = rf"(?i:(?:{_ORDER}|t|tx|tid|id|o|ord|inv)[ _#-]?|#)?\d{{1,30}}"
DATE = r"(\d{1,4}([-/.])(\d\d?|[A-Z][a-z]{2})\2\d{1,4}|20\d\d[01]\d[0-3]\d)([ T].*)?"
TIME = r"(\S+[ T])?\d\d?:\d\d.*"
BRACKETED = r"\[[^][]*\]|\{[^{}]*\}|\('.*',?\)"
NULLS = frozenset(["nan", "NaN", "NA", "N/A", "#N/A", "<NA>", "\\N", "NULL", "null", "None"])


def is_named(name: str, *patterns: str) -> bool:
    return re.fullmatch("|".join(patterns), re.sub(r"[\W_]", "", name.casefold())) is not None


def kind(cell: str) -> str:
    """The spelling of a cell apart from its numbers."""
    return re.sub(r"\d+", "0", cell)
