"""The strategy `preserve`. Start with `search.py`."""
