"""The pages: plain HTML, CSS and ES modules, served as they are."""

from pathlib import Path

STATIC: Path = Path(__file__).parent / "static"

__all__ = ["STATIC"]
