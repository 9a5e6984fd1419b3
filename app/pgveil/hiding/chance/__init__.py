"""The rest of what "chance" promises: a pattern looks unrelated in every cut and by companions.

A strategy brings the overall lift down to 1. `blend.py` then moves and adds victims, one pattern at
a time, with a linear program over the rows of one of its items.
"""
