"""The worker process itself: its logs, metrics, caches and tuning."""
