"""Cleaning a user's own table, with an agent or by a recipe."""

from arena.cleaning.recipes import Recipe, read_recipe, recipe_bytes
from arena.cleaning.results import CHANGE_COLUMNS, Cleaned
from arena.cleaning.runs import clean_by_recipe, clean_with_agent

__all__ = [
    "CHANGE_COLUMNS",
    "Cleaned",
    "Recipe",
    "clean_by_recipe",
    "clean_with_agent",
    "read_recipe",
    "recipe_bytes",
]
