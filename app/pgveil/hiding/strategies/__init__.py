"""The ways to choose victims. `registry.py` lists them."""
