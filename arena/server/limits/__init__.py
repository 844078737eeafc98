"""What each caller may use of a worker: requests, connections, memory, threads and processes."""
