"""The largest input that pgveil accepts."""

ITEM_LENGTH = 500  # characters; at four bytes each, a B-tree entry still holds one
BASKET_SIZE = 100_000
PATTERN_COUNT = 100_000
PATTERN_LENGTH = 100
MINED_ITEMSETS = 5_000_000
MINED_RULES = 5_000_000
