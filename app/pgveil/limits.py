"""The largest input that pgveil accepts."""

ITEM_LENGTH = 500  # characters; at four bytes each, a B-tree entry still holds one
BASKET_SIZE = 100_000
PATTERN_COUNT = 100_000
PATTERN_LENGTH = 100
PARTNERS = 200
MINED_ITEMSETS = 5_000_000
MINED_RULES = 5_000_000
JOB_FILE_LENGTH = 16_000_000  # characters
JOB_FILE_VALUES = 2_000_000
JOB_FILE_KEYS = 700_000  # tomllib may spend a kilobyte on each
JOB_LIST_LENGTH = 200_000  # entries in one list or table
RULE_FILE_LENGTH = 64_000_000  # characters, once unzipped
RULE_FILE_VALUES = 3_000_000
RULE_FILE_LINES = 1_000_000
RULE_LINE_LENGTH = 100_000  # characters
STRING_LENGTH = 1_000_000  # characters
NESTING = 20
DIGITS = 100  # on either side of the point
