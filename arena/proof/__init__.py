"""The proof that a task is deterministic, and that its drops can be solved from what an agent sees.

`solver` derives the repairs. It never sees a truth, nor which rows are wrong.
"""
