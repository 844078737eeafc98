"""Grades against the truth, and rankings from grades."""
