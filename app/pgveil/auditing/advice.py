"""What to change when a search points at a pattern."""

USE_CHANCE = (
    "A count, a percentage or a confidence often leaves such a mark, and below = 1 most of all. "
    'Hide it with below = "chance" and no other target.'
)
ALREADY_OUT = (
    "Any published rows stay as they are, unless no reader has a copy and you use --start-over."
)
CHANGE_TARGET = f"{USE_CHANCE} {ALREADY_OUT}"


def on_hiding(is_chance: bool) -> str:
    """For a mark that "chance" removes wherever it may delete."""
    if not is_chance:
        return CHANGE_TARGET
    return (
        f"{ALREADY_OUT} If the sign stays, let more of its items be deleted (a sensitivity "
        "above 0), or leave one of them out of the source."
    )


def on_column(column: str) -> str:
    return f'Stop releasing "{column}", if the partner can do without it.'
