"""Email addresses and phone numbers. Only their form is judged, never whether anyone answers."""

import re
from typing import TYPE_CHECKING

from arena.table.values.plain import plain
from arena.table.values.text import trim
from arena.wire.cells import Cell, as_text, is_number

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

_MAX_EMAIL_LENGTH = 254
_MAX_MAILBOX_LENGTH = 64
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]++"
_LABEL = r"[^\W_]++(?:-++[^\W_]++)*+"
_EMAIL = re.compile(rf"{_ATOM}(?:\.{_ATOM})*+@(?:{_LABEL}\.)++(?:[^\W\d_]{{2,}}|[xX][nN]--{_LABEL})")
_NAMED_ADDRESS = re.compile(r"[^<>@]*+<([^<>]*+)>")

_E164 = re.compile(r"\+[1-9][0-9]{6,14}")
# The library would drop an extension and turn letters into digits, so it is shown neither.
_LABEL_OR_QUOTE = r"(?:(?:tel|telephone|phone|ph|mobile|mob|cell|callto)\.? ?:? ?|')?"
_DIALLED = re.compile(rf"{_LABEL_OR_QUOTE}([(\[]?(?:\+ ?)?[0-9(\[][0-9 ()\[\]./·•-]*)", re.IGNORECASE)
_DOTS = str.maketrans("·•", "..")
# Most of the world dials abroad with 00. Ten digits or fewer could be any code with leading zeros.
_ABROAD = re.compile(r"\W*00(?=(?:\W*[0-9]){9})")
# No area code or exchange starts with 0 or 1, and no area code ends in 11. Area 555 is fiction's own.
_NORTH_AMERICAN = re.compile(r"[2-9](?!11)[0-9]{2}[2-9][0-9]{6}|555[0-9]{7}")


def is_email(text: str) -> bool:
    if len(text) > _MAX_EMAIL_LENGTH or text.find("@") > _MAX_MAILBOX_LENGTH:
        return False
    return _EMAIL.fullmatch(text) is not None


def read_email(text: str) -> str | None:
    """The one address in the text, in lower case, without `mailto:` or a display name."""
    address = trim(text).lower()
    if named := _NAMED_ADDRESS.fullmatch(address):
        address = named[1].strip()
    address = address.removeprefix("mailto:").lstrip()
    return address if is_email(address) else None


def is_phone(text: str) -> bool:
    """Whether the text has the syntax of E.164, as in `+12125550123`."""
    return _E164.fullmatch(text) is not None


def read_phone(cell: Cell, region: str) -> str | None:
    """The number in E.164, if it is a possible one. `region` is for numbers without a country prefix."""
    if not (isinstance(cell, str) or (is_number(cell) and 0 < cell < 10**15 and cell % 1 == 0)):
        return None
    match = _DIALLED.fullmatch(plain(as_text(cell)))
    if match is None:
        return None
    dialled = match[1].translate(_DOTS)
    number = _possible_number(dialled, region.upper())
    if number is None and (prefix := _ABROAD.match(dialled)):
        return _possible_number(f"+{dialled[prefix.end() :]}", region.upper())
    return number


def _possible_number(dialled: str, region: str) -> str | None:
    import phonenumbers

    try:
        number = phonenumbers.parse(dialled, region)
    except phonenumbers.NumberParseException:
        return None
    # is_possible_number would also pass a local number that lacks its area code.
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    if "+" not in dialled and not _fits_numbering_plan(number):
        return None
    text = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return text if is_phone(text) else None


def _fits_numbering_plan(number: "PhoneNumber") -> bool:
    """Whether the country could give out such a number. It need not have, so fictional ones pass."""
    import phonenumbers

    digits = phonenumbers.national_significant_number(number)
    if len(set(digits)) == 1:
        return False
    if number.country_code == 1:
        return _NORTH_AMERICAN.fullmatch(digits) is not None
    region = phonenumbers.region_code_for_country_code(number.country_code or 0)
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    if plan is None or plan.general_desc is None:
        return phonenumbers.is_valid_number(number)
    pattern = plan.general_desc.national_number_pattern or ""
    return re.fullmatch(pattern, digits) is not None or phonenumbers.is_valid_number(number)
