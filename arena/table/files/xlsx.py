"""What is taken from an .xlsx file directly: its unpacked size, and the cells that calamine would change.

Calamine reads an error such as `#N/A` as empty, a formula with no saved result as empty, and a long whole
number as the nearest float. Those few cells are taken from the sheet's XML.
"""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from xml.etree import ElementTree

from arena.table.files.grid import Source, listed

_WORTH_PARSING = re.compile(rb"""t=["']e["']|<(\w+:)?f[ >]|v>-?\d{16,}<""")
_LONG_INTEGER = re.compile(r"-?\d{16,}")
_REFERENCE = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*+(?<!/)>""")


def check_unpacked_size(data: bytes, source: Source) -> None:
    """A sheet is unpacked as a full rectangle, so one cell in a far corner can take gigabytes."""
    limits = source.options.limits
    if limits.max_unpacked is None:
        return
    # What cannot be opened here is refused when it is read.
    with (
        suppress(RuntimeError, EOFError, zipfile.BadZipFile, zlib.error),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()), source.name)
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        sizes = [_rectangle(archive.read(name)) for name in sheets]
        cells = sum(height * width for height, width in sizes)
        limits.check_cells(sum(height for height, _ in sizes), cells, source.name)


def _rectangle(xml: bytes) -> tuple[int, int]:
    """The height and width from A1 to the last row and column that hold something."""
    columns, height = set(), 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    return height, max((_column_number(letters.decode()) for letters in columns), default=0)


def stored_text(data: bytes, sheet: str, source: Source) -> dict[tuple[int, int], str]:
    """The text of each such cell, by row and column from 0."""
    try:
        xml = _sheet_xml(data, sheet)
        if xml is None:
            source.note("in this format an error cell, such as #N/A, reads as empty; .xlsx keeps it")
            return {}
        return _scan(xml, source) if _WORTH_PARSING.search(xml) else {}
    except (KeyError, RuntimeError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise source.refusal(f"not a readable workbook ({error})") from None


def _sheet_xml(data: bytes, sheet: str) -> bytes | None:
    if not data.startswith(b"PK"):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return None
        tabs = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        ids = {tab.get("name"): link for tab in tabs for key, link in tab.items() if key.endswith("}id")}
        target = {link.get("Id"): link.attrib["Target"] for link in links}[ids[sheet]]
        return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))


def _scan(xml: bytes, source: Source) -> dict[tuple[int, int], str]:
    texts, unsaved = {}, []
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.rpartition("}")[2] != "c":
            continue
        kind, value, formula = element.get("t", "n"), element.findtext("{*}v"), element.findtext("{*}f")
        if reference := _REFERENCE.fullmatch(element.get("r", "")):
            if value and (kind == "e" or (kind == "n" and _LONG_INTEGER.fullmatch(value))):
                texts[_position(reference)] = value
            elif formula is not None and not value and kind == "n":
                texts[_position(reference)] = f"={formula}"
                unsaved.append(reference[0])
        element.clear()
    if unsaved:
        source.note(
            f"read the formula itself in {listed(unsaved)}, which has no saved result; "
            "open and save the workbook to calculate it"
        )
    return texts


def _position(reference: re.Match[str]) -> tuple[int, int]:
    return int(reference[2]) - 1, _column_number(reference[1]) - 1


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
