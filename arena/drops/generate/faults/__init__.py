"""The faults that a task file can name. A new one is a struct with a tag, added to this union."""

from arena.drops.generate.faults.contacts import CorruptKey, EmailFormat, PhoneFormat
from arena.drops.generate.faults.cross_column import Contradiction, DateOrder, WrongColumn
from arena.drops.generate.faults.dates import DateFormat, SerialDate
from arena.drops.generate.faults.missing import (
    BrokenEmail,
    DanglingReference,
    DisguisedNull,
    Junk,
    Missing,
    OutOfRange,
)
from arena.drops.generate.faults.numbers import LostZeros, Negative, NumberFormat, Unit
from arena.drops.generate.faults.rows import Conflicts, Duplicates
from arena.drops.generate.faults.text import Alias, Case, Mojibake, Whitespace
from arena.drops.generate.faults.typos import Typo

AnyFault = (
    Whitespace
    | Case
    | Mojibake
    | Alias
    | Typo
    | DateFormat
    | SerialDate
    | NumberFormat
    | Negative
    | Unit
    | LostZeros
    | PhoneFormat
    | EmailFormat
    | CorruptKey
    | Missing
    | DisguisedNull
    | OutOfRange
    | Junk
    | BrokenEmail
    | DanglingReference
    | Contradiction
    | DateOrder
    | WrongColumn
    | Duplicates
    | Conflicts
)
