"""Step 1 of the paper: the order in which the patterns are hidden."""

from pgveil.mining.arrays import Numbers


def by_falling_support(pattern_holders: list[Numbers]) -> list[int]:
    """Patterns of equal support stay in the order that the job gives."""
    return sorted(range(len(pattern_holders)), key=lambda pattern: -len(pattern_holders[pattern]))
