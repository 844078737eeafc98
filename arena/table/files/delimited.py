"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from msgspec import Struct

from arena.table.files.cell_kinds import SAMPLE_RECORDS
from arena.table.files.grid import Grid, Record, Source, quoted
from arena.table.files.layout import lay_out
from arena.table.files.limits import gathered
from arena.table.files.quoting import note_single_quotes, note_swallowed_lines, quoting_advice

# Decoding refuses a zero byte, so no text holds one.
_NO_DELIMITER = "\0"
_NAMED = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "none": _NO_DELIMITER}
_NAMES = {delimiter: name for name, delimiter in _NAMED.items()}
_USUAL = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


class _Fit(Struct, frozen=True):
    """How well a delimiter explains the start of a file."""

    delimiter: str
    even_share: float
    splits_first_line: bool
    quotes_close: bool

    @property
    def rank(self) -> tuple[float, bool]:
        return self.even_share, self.quotes_close


def read_delimited(text: str, source: Source) -> Grid:
    if len(text) > csv.field_size_limit():
        csv.field_size_limit(len(text))
    if hint := _EXCEL_HINT.match(text):
        source.note(f"skipped line 1, {quoted(hint[0])}, which names the delimiter")
        text = text[hint.end() :]
    delimiter = _chosen_delimiter(source) or (hint[1] if hint else _infer_delimiter(text, source))
    lines = max(text.count("\n"), text.count("\r"))
    source.options.limits.check_cells(lines, lines + text.count(delimiter), source.name)
    records = gathered(_records(text, delimiter, source))
    grid = lay_out(records, source, lambda: quoting_advice(text, delimiter, source))
    if source.options.quote is None:
        note_swallowed_lines(records, delimiter, source)
        note_single_quotes(grid, source)
    if len(grid.columns) == 1 and source.options.delimiter is None:
        source.note("read as one column; pass --delimiter if there should be more")
    elif source.options.delimiter is None and _is_spaced(grid):
        source.note(f"kept the space after each delimiter; pass --delimiter '{delimiter} ' to skip it")
    return grid


def _is_spaced(grid: Grid) -> bool:
    cells = [cell for row in grid.rows[:SAMPLE_RECORDS] for cell in row[1:] if cell]
    return bool(cells) and all(cell.startswith(" ") for cell in cells)


def _chosen_delimiter(source: Source) -> str | None:
    chosen = source.options.delimiter
    if chosen is None:
        return None
    if chosen[1:] == " ":
        chosen = chosen[0]
    delimiter = "\t" if chosen == r"\t" else _NAMED.get(chosen.lower(), chosen)
    return _character(delimiter, f"--delimiter takes one character or one of {', '.join(_NAMED)}", source)


def _character(text: str, rule: str, source: Source) -> str:
    if len(text) != 1 or text in "\r\n":
        raise source.refusal(f"{rule}, not {quoted(text)}")
    return text


def _records(text: str, delimiter: str, source: Source, *, strict: bool = True) -> Iterator[Record]:
    """The records from the header row to the last row. Lines outside them may hold anything."""
    options = source.options
    quote, escape = _quote_and_escape(delimiter, source)
    skipped = max((options.header_row or 1) - 1, 0)
    lines = io.StringIO(text, newline="")
    yield from (
        Record(n, [line.strip() or None]) for n, line in zip(range(1, skipped + 1), lines, strict=False)
    )
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quotechar=quote,
        escapechar=escape,
        strict=strict,
        skipinitialspace=(options.delimiter or "")[1:] == " ",
    )
    line = skipped + 1
    try:
        for fields in reader:
            yield Record(line, [field or None for field in fields])
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        if options.last_row is None or line <= options.last_row:
            raise source.refusal(_quote_fault(error), line, quoting_advice(text, delimiter, source)) from None
        yield Record(line, ["…"])


def _quote_and_escape(delimiter: str, source: Source) -> tuple[str | None, str | None]:
    quote: str | None = '"' if source.options.quote is None else source.options.quote
    escape = source.options.escape
    if quote == "none":
        quote = None
    if quote is not None:
        _character(quote, "--quote takes one character or none", source)
    if escape is not None:
        _character(escape, "--escape takes one character", source)
    if delimiter in (quote, escape) or (escape and escape == quote):
        raise source.refusal("--delimiter, --quote and --escape must differ from each other")
    return quote, escape


def _quote_fault(error: csv.Error) -> str:
    if "end of data" in str(error):
        return "a quote is never closed"
    return "a quoted cell is not closed, or text follows its closing quote"


def _infer_delimiter(text: str, source: Source) -> str:
    by_suffix = "\t" if PurePath(source.name).suffix.lower() in (".tsv", ".tab") else ","
    fits = [fit for delimiter in _USUAL if delimiter in text and (fit := _fit(text, delimiter, source))]
    if not fits:
        return by_suffix
    best = max(fits, key=lambda fit: fit.rank)
    rivals = [
        fit.delimiter
        for fit in fits
        if fit is best or fit.rank == best.rank or fit.splits_first_line > best.splits_first_line
    ]
    if by_suffix == "\t" and by_suffix in rivals:
        return by_suffix
    if len(rivals) > 1:
        names = [_NAMES[rival] for rival in rivals]
        advice = [flag for name in names for flag in source.advice("", delimiter=name)]
        message = f"more than one delimiter fits: {' and '.join(names)}"
        raise source.refusal(message, source.options.header_row or 1, advice)
    if best.delimiter != by_suffix:
        source.note(f"read with --delimiter {_NAMES[best.delimiter]}")
    return best.delimiter


def _fit(text: str, delimiter: str, source: Source) -> _Fit | None:
    """`None` unless the delimiter splits the first line, or most lines after some that could be titles."""
    first, last = source.options.header_row or 1, source.options.last_row
    records = (r for r in _records(text, delimiter, source, strict=False) if r.number >= first and r.values)
    sample = [r for r in islice(records, SAMPLE_RECORDS) if last is None or r.number <= last]
    widths = [len(record.cells) for record in sample]
    split = [width for width in widths if width > 1]
    if not split:
        return None
    width, count = Counter(split).most_common(1)[0]
    below_titles = len(widths) - widths.index(width)
    mostly_even = 2 * count > below_titles
    if widths[0] == 1 and (count < 2 or not mostly_even):
        return None
    # A delimiter that is not the file's own leaves the quotes of quoted cells in the middle of its pieces.
    quotes_close = not any(value.count('"') % 2 for record in sample for value in record.values)
    return _Fit(
        delimiter, count / len(widths), widths[0] == width and count > 1 and mostly_even, quotes_close
    )
