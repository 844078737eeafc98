"""Immutable, dictionary-coded tables and the operations on them."""
