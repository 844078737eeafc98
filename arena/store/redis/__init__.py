"""The client for one Redis server or a cluster."""
