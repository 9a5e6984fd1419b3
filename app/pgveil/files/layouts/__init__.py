"""Rows of cells as transactions, read as the keys of the source say."""
