"""One agent's attempt at one drop, as pure functions."""
