"""Replays of a tournament's episodes."""

from starlette.routing import Route

ROUTES: list[Route] = []
