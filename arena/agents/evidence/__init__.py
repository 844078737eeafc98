"""General evidence about which cells of a table are wrong. It knows no data set and no column by name.

A finder is a pure function from columns to proposals, each with its evidence and a confidence:

    context = Context(fields_of({"city": cities, "zip": zips}))
    for finder in (*FORMATS, *CONTENTS):
        for proposal in propose(finder, context):
            print(finder.reason, proposal)

They are listed in the order in which to use them: each does better once those before it are applied.
"""

from arena.agents.evidence import composites, formats, misplaced, numbers, sources, spelling, votes
from arena.agents.evidence.fields import Field, fields_of
from arena.agents.evidence.proposals import Context, Finder, Memory, Proposal, TableFinder

__all__ = [
    "CONTENTS",
    "FORMATS",
    "Context",
    "Field",
    "Finder",
    "Memory",
    "Proposal",
    "TableFinder",
    "fields_of",
    "propose",
]

_EXAMPLES, _VOCABULARY = 30, 500

FORMATS: tuple[Finder | TableFinder, ...] = (
    Finder("encoding", "The text was read in the wrong encoding", formats.garbled_text),
    TableFinder("swap", "Two cells of the row are in each other's column", misplaced.swapped_cells),
    Finder("spaces", "The value has stray spaces", formats.stray_spaces, style=True, remembers=_VOCABULARY),
    Finder(
        "dates",
        "The date is in another layout than its column",
        formats.date_layouts,
        style=True,
        remembers=_EXAMPLES,
    ),
    Finder(
        "codes",
        "The code is in another layout than its column",
        formats.code_layouts,
        style=True,
        remembers=_EXAMPLES,
    ),
    Finder(
        "numbers",
        "The number has a symbol, unit or separator that its column does not use",
        formats.decorated_numbers,
        style=True,
        remembers=_EXAMPLES,
    ),
    Finder("placeholders", "The text stands for a missing value", formats.placeholders, style=True),
)
CONTENTS: tuple[Finder | TableFinder, ...] = (
    TableFinder("sources", "Sources disagree, and the reliable ones say otherwise", sources.disputed_values),
    Finder(
        "variants",
        "The value is a common one in other case or spacing",
        formats.variants,
        remembers=_VOCABULARY,
    ),
    Finder("case", "The value is in another letter case than its column", formats.letter_case, style=True),
    Finder(
        "spelling",
        "The value is a rare misspelling of a common one",
        spelling.misspelt_values,
        typos=True,
        remembers=_VOCABULARY,
    ),
    Finder(
        "letters",
        "A stray letter breaks the column's pattern",
        spelling.stray_letters,
        typos=True,
        remembers=_EXAMPLES,
    ),
    Finder("votes", "Rows that should agree with this one have another value", votes.outvoted_values),
    Finder(
        "words",
        "A word is a rare misspelling of a common one",
        spelling.misspelt_words,
        remembers=_VOCABULARY,
    ),
    TableFinder("sums", "The number follows from two others in its row", numbers.broken_sums),
    TableFinder(
        "composites", "The value is put together from others in its row", composites.broken_composites
    ),
    Finder("outliers", "The number is far from the rest of its column", numbers.outliers),
)


def propose(finder: Finder | TableFinder, context: Context, column: str | None = None) -> list[Proposal]:
    """What a finder proposes for a table, or a `Finder` for one `column`. No cell is proposed twice."""
    if isinstance(finder, TableFinder):
        return list(finder.find(context))
    fields = [field for field in context.fields if column in (None, field.name)]
    return [proposal for field in fields for proposal in finder.find(field, context)]
