"""Task files, and the drops that a task and a seed give."""
