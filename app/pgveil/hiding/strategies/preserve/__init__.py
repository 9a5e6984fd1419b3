"""The strategy `preserve`. Start with `chain.py`."""
