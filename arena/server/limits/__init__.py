"""What each caller may use of a worker: requests, connections, memory and threads."""
