"""Bytes to text, with no character lost or replaced."""

import re
from contextlib import suppress

from arena.table.files.grid import Source, quoted

# The Central European and Baltic code pages are left out: with them, a fifth of short Western files are
# misread, as `Hélčne` for `Hélène`.
_GUESSED = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r"),
    *("cp932", "euc_jp", "gb18030", "big5", "cp949"),
)
_OTHERWISE = "pass --encoding if that is wrong, such as cp1250 for Central Europe"
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_SAMPLE = 65_536
_QUOTED_WORDS = 5

_LINE_END = re.compile(r"\r\n|\r|\n")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FOREIGN_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\x00-\x7f][A-Za-z\x80-\U0010ffff]*")
# The Latin code pages agree on these, so they cannot show that the wrong one was taken.
_HARMLESS = re.compile("[\x00-\x7fáâäçéëíîóôöúüßÁÂÄÇÉËÍÎÓÔÖÚÜ]")


def decode(data: bytes, source: Source) -> str:
    """The file's text, without a byte-order mark or a DOS end-of-file mark."""
    encoding = source.options.encoding or _encoding_of(data)
    text = _decode_as(encoding, data, source)
    _refuse_binary(text, source)
    if source.options.encoding is None and encoding not in ("utf-8", *_MARKED):
        words = ", ".join(map(quoted, _telling_words(text)))
        shown = f", which gives {words}" if words else ""
        source.note(f"not UTF-8, so read as {encoding}{shown}; {_OTHERWISE}")
    return text.lstrip("\ufeff").removesuffix("\x1a")


def line_at(text: str, offset: int) -> int:
    return len(_LINE_END.findall(text, 0, offset)) + 1


def _encoding_of(data: bytes) -> str:
    if b"\0" not in data and _is_mostly_utf8(data):
        return "utf-8"
    import chardet

    text = data.removesuffix(b"\x1a")
    guess = chardet.detect(text, include_encodings=_GUESSED, max_bytes=len(data), compat_names=False)
    return guess["encoding"] or "utf-8"


def _is_mostly_utf8(data: bytes) -> bool:
    """Damaged UTF-8 counts, and is refused at its bad byte: a code page would garble all the rest."""
    with suppress(UnicodeDecodeError):
        data.decode()
        return True
    text = data.decode(errors="replace")
    return 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))


def _telling_words(text: str) -> list[str]:
    """Words that are not ASCII. First come those that each show another letter that could be misread."""
    words = dict.fromkeys(_FOREIGN_WORD.findall(text))
    by_letter: dict[str, str] = {}
    for word in words:
        for letter in _HARMLESS.sub("", word):
            by_letter.setdefault(letter, word)
    return list(dict.fromkeys([*by_letter.values(), *words]))[:_QUOTED_WORDS]


def _refuse_binary(text: str, source: Source) -> None:
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(len(sample) / 20, 2):
        raise source.refusal("this is binary data, not a table")
    if "\0" in text:
        message = "a zero byte, so the file is damaged or is not text"
        raise source.refusal(message, line_at(text, text.index("\0")))


def _decode_as(encoding: str, data: bytes, source: Source) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        _refuse_binary(data[:_SAMPLE].decode(encoding, "replace"), source)
        before = data[: error.start].decode(encoding, "replace")
        message = f"byte 0x{data[error.start]:02X} is not valid {encoding}"
        if source.options.encoding is not None and source.trial(encoding=None):
            message += "; the file can be read with no encoding named"
        raise source.refusal(message, line_at(before, len(before))) from None
    except (LookupError, ValueError):
        message = f"--encoding {quoted(encoding)} is unknown; it takes the name of a Python codec"
        raise source.refusal(message) from None
