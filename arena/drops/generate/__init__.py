"""Making clean tables from a seed, and putting faults into them."""
