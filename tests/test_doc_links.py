import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "protocol/README.md", *ROOT.glob("docs/**/*.md")]


def anchors_of(page):
    """The anchor that GitHub gives each heading."""
    tokens = MarkdownIt().parse(page.read_text())
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_docs_leads_to_a_file_and_its_heading():
    anchors = {page.resolve(): anchors_of(page) for page in PAGES}
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
            name, _, anchor = link.partition("#")
            target = (page.parent / name if name else page).resolve()
            if not target.exists() or (anchor and anchor not in anchors[target]):
                broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert broken == []
