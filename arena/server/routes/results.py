"""A tournament's results as files and matrices."""

from starlette.routing import Route

ROUTES: list[Route] = []
