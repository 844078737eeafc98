"""An address for each page, and for each state of one that an address can reach."""

from importlib.resources import files

from tests.web.contest import SUBMIT, TRIM, Contest

# For each: its path, and a selector that matches once it is drawn.
PAGES = {
    "front": ("/", "#joining form:not([hidden])"),
    "board before the start": ("{waiting}/board", "#standings-rows tr"),
    "board": ("{over}/board", "#heat a"),
    "head to head": ("{over}/board?tab=pairs", "#pairs tbody td"),
    "projector": ("{over}/board?projector=1", "#heat a"),
    "replay": ("{over}/replay?entrant=tidy&beside=idle&step=2", ".pane + .pane td.missed"),
    "replay for the host": ("{cancelled}/replay", "#unlock:not([hidden])"),
    "playground": ("/web?task=customer_contacts&seed=7&rows=20", "#sheet td"),
    "board in a warm-up": ("{warmup}/board", "main:has(#description li) #leaderboard tbody tr"),
    "series": ("/series/every-page?drop_worst=1", "#standings s"),
    "sign-in": ("/host", "#sign-in:not([hidden])"),
    "console": ("/host", "#tournaments a"),
    "console's builder": ("/host?tab=new", ".round"),
    "console's tasks": ("/host?tab=tasks", "#tasks tbody tr"),
    "console's entrants": ("{warmup}/host", "#attendance tbody tr"),
    "console's runs": ("{warmup}/host?tab=runs", "#queue tbody tr"),
    "console's settings": ("{warmup}/host?tab=settings", "#plan tbody tr"),
}
AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text()
# Resolves to what axe-core finds wrong with the page.
RUN_AXE = """axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`))"""


def session_script(name, server):
    """Signs the tab in for a page of the console, and out for any other."""
    token = server.host_token if name.startswith("console") else ""
    return f"""sessionStorage.setItem("host-token", '"{token}"')"""


async def set_up(server):
    """Returns the address and the selector of each of `PAGES`."""
    waiting = Contest(server, join_code=True).invite("early")
    cancelled = Contest(server).invite("idle").start()
    cancelled.host("cancel")
    over = Contest(server, rows=20).enrol(["tidy", "idle", *(f"Team {n}" for n in range(8))]).start()
    await over.play("tidy", TRIM, SUBMIT)
    await over.play("idle", SUBMIT)
    over.host("close-round")
    for week in ("Week 1", "Week 2"):
        Contest(server, week, rows=20, series="every-page").start().host("close-round")
    rules = "# Rules\n\n- Work *alone*."
    warmup = Contest(server, rows=20, warmup={}, series="every-page", description=rules).invite("Ada").start()
    warmup.host("announcements", text="Welcome.")
    paths = {"waiting": waiting.path, "over": over.path, "cancelled": cancelled.path, "warmup": warmup.path}
    return {name: (server.url + path.format(**paths), ready) for name, (path, ready) in PAGES.items()}
