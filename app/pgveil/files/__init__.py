"""Readers for transactions and rules as people save them. No database."""
