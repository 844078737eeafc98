"""Episodes on a server: opening them, stepping them, and the sessions that name them."""
