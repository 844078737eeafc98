"""A plan's description, from Markdown to HTML that is safe to put into a page."""

from markdown_it import MarkdownIt

# This preset escapes raw HTML and makes no `javascript:` link. An image would tell its host who is reading.
_MARKDOWN = MarkdownIt("js-default").disable("image")


def description_html(markdown: str) -> str:
    html: str = _MARKDOWN.render(markdown)
    return html
