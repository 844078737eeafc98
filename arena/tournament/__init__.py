"""Rounds, deadlines and standings, as pure functions that are handed the time."""
