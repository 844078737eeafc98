"""Other people's programs that tests run."""

import os
import shutil

import pytest


def program(*names):
    """The first of these on PATH. Without one the test is skipped, but in CI it fails."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"This test needs {names[0]}, and there is none on PATH.")
    return found
