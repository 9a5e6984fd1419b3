"""Chooses the victims. It works on arrays and knows no database.

A row is one item of one transaction. A holder of an itemset is a transaction that contains it, and
an occurrence is one pattern in one of its holders. Deleting any of its rows breaks it. Here a group
counts as an item too: see `members.py`.
"""
