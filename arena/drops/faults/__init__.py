"""The faults that a task file can name. A new one is a struct with a tag, added to this union."""

from arena.drops.faults.formats import DateFormat, Negative, NumberFormat
from arena.drops.faults.losses import BrokenEmail, DanglingReference, Junk, Missing, OutOfRange
from arena.drops.faults.rows import Duplicates
from arena.drops.faults.text import Alias, Case, Whitespace

AnyFault = (
    Whitespace
    | Case
    | Alias
    | DateFormat
    | NumberFormat
    | Negative
    | Missing
    | OutOfRange
    | Junk
    | BrokenEmail
    | DanglingReference
    | Duplicates
)
