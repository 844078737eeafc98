"""The Model Context Protocol: its tools, its methods, and the sessions that they play in."""
