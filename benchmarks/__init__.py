"""Clean Arena's speed and size, beside baselines that are measured in the same run."""
