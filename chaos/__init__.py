"""Plays one tournament twice, once in peace and once under faults, and compares the two."""
