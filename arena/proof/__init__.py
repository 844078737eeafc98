"""The proof that a task is deterministic, and that its drops can be solved from what an agent sees.

`reading`, `rows` and `relations` derive the repairs. They never see a truth, nor which rows are wrong.
"""
