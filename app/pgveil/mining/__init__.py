"""Frequent itemsets and association rules. No database."""
