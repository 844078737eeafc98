"""HTML and SVG as a tree, so that text stays text."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *content: str | Element, **attributes: str | float) -> Element:
    """`class_` gives the attribute `class`, and `text_anchor` gives `text-anchor`."""
    element = Element(name)
    for key, value in attributes.items():
        element.set(key.rstrip("_").replace("_", "-"), value if isinstance(value, str) else f"{value:.1f}")
    element.text = "".join(part for part in content if isinstance(part, str))
    element.extend([part for part in content if not isinstance(part, str)])
    return element
