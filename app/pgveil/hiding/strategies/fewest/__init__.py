"""The strategy `fewest`. Start with `optimum.py`."""
