"""The pages that `arena eval` and `arena leaderboard` write."""

import pytest

from tests.servers import arena
from tests.web.every_page import AXE, RUN_AXE

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    agents = ("--agent", "blind", "--agent", "idle")
    arena("eval", *agents, "--task", "fix_types", "--seeds", 2, "--out", folder).check_returncode()
    arena("leaderboard", folder, "--out", folder / "leaderboard.html").check_returncode()
    return folder


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["report.html", "leaderboard.html"])
async def test_page_passes_axe_with_everything_unfolded(page, folder, name, scheme):
    await page.emulate_media(color_scheme=scheme)
    await page.goto((folder / name).as_uri())
    await page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    await page.evaluate(AXE)
    assert await page.evaluate(RUN_AXE) == []
