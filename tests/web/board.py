"""Reading the scoreboard."""

import re


def column(page, name):
    return page.locator(f"#standings-rows .{name}")


def cell(page, entrant, name):
    row = page.locator("#standings-rows tr").filter(has=page.get_by_title(entrant, exact=True))
    return row.locator(f".{name}")


async def shares(locator):
    """The percentages in each element, as shares."""
    texts = await locator.all_text_contents()
    return [float(number) / 100 for text in texts for number in re.findall(r"[\d.]+", text)]
