"""Email addresses and phone numbers. Only their form is judged, never whether anyone answers."""

import re

from arena.table.values.plain import plain
from arena.table.values.text import trim
from arena.wire.cells import Cell, as_text, is_number

_MAX_EMAIL_LENGTH = 254
_MAX_MAILBOX_LENGTH = 64
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]++"
_LABEL = r"[^\W_]++(?:-++[^\W_]++)*+"
_EMAIL = re.compile(rf"{_ATOM}(?:\.{_ATOM})*+@(?:{_LABEL}\.)++(?:[^\W\d_]{{2,}}|[xX][nN]--{_LABEL})")
_NAMED_ADDRESS = re.compile(r"[^<>@]*+<([^<>]*+)>")

_E164 = re.compile(r"\+[1-9][0-9]{6,14}")
# The library would drop an extension and turn letters into digits, so it is shown neither.
_DIALLED = re.compile(r"(?:tel: ?)?(\(?\+?[0-9(][0-9 ()./-]*|\+ [0-9 ()./-]+)", re.IGNORECASE)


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
    """The number in E.164, if its length is possible. `region` is for numbers without a country prefix."""
    if (is_number(cell) and 0 < cell < 10**15 and cell % 1 == 0) or isinstance(cell, str):
        dialled = _DIALLED.fullmatch(plain(as_text(cell)))
        if dialled:
            return _possible_number(dialled[1], region.upper())
    return None


def _possible_number(dialled: str, region: str) -> str | None:
    import phonenumbers

    try:
        number = phonenumbers.parse(dialled, region)
    except phonenumbers.NumberParseException:
        return None
    # is_possible_number would also pass a local number that lacks its area code.
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    text = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return text if is_phone(text) else None
