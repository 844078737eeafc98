"""The rules of a brief, judged on the visible tables alone."""
