"""Tournaments on a server: what they have stored, their standings, and moving them along."""
