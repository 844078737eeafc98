"""Bytes to text, with no character lost or replaced."""

import codecs
import re

from arena.table.files.grid import Source, quoted

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CODE_PAGES = [
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8_r"),
    *("cp932", "euc_jp", "gb18030", "big5", "cp949", "mac_roman", "cp850", "cp1252"),
]
_SAMPLE = 65_536
_SAMPLE_WORDS = 2000
_MIN_COHERENCE = 0.5

_LINE_END = re.compile(r"\r\n|\r|\n")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
# No code page has a second byte below 0x40, so a word never ends inside a character.
_WORD = re.compile(rb"[\x40-\xff]+")
# What other code pages look like when they are read as Windows-1252.
_NOT_WESTERN = re.compile(
    r"""[\ufffd‚ƒ„†‡ˆ˜¤¦¨¬¯¸]
    | [^\x00-\x7f\xa0]{4} | \b[À-ÿ]{3}\b
    | [a-z][À-ÖØ-ÞŠŒŽŸ]
    | [ðþýÐÞÝ] | ø[áíé] | [ìù][a-z] | È[a-z]
    | [£¥§©¹³¼½¾±¶‰‹›][a-zß-ÿ]{2} | [a-z][£¥¹³¼½¾±¶‰][a-zß-ÿ] | [a-z]¹""",
    re.VERBOSE,
)


def decode(data: bytes, source: Source) -> str:
    """The file's text, without a byte-order mark or a DOS end-of-file mark."""
    encoding = source.options.encoding or _marked(data) or _unmarked_utf16(data, source)
    if encoding is None:
        _refuse_binary(data[:_SAMPLE].decode("latin-1"), source)
        encoding = _utf8_or_code_page(data, source)
    text = _decode_as(encoding, data, source)
    _refuse_binary(text, source)
    return text.lstrip("\ufeff").removesuffix("\x1a")


def line_at(text: str, offset: int) -> int:
    return len(_LINE_END.findall(text, 0, offset)) + 1


def _marked(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS.items() if data.startswith(mark)), None)


def _unmarked_utf16(data: bytes, source: Source) -> str | None:
    """UTF-16 gives itself away by a zero beside every ASCII character, always on the same side."""
    even, odd = data[0:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if max(even, odd) <= max(min(len(data), _SAMPLE) / 10, 10 * min(even, odd), 1):
        return None
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    source.note(f"read as {encoding}; pass --encoding if that is wrong")
    return encoding


def _refuse_binary(text: str, source: Source) -> None:
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(len(sample) / 20, 2):
        raise source.refusal("this is binary data, not a table; if it is text, name its --encoding")
    if "\0" in text:
        message = "a zero byte, so the file is damaged or is not text; if it is text, name its --encoding"
        raise source.refusal(message, line_at(text, text.index("\0")))


def _decode_as(encoding: str, data: bytes, source: Source) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        message = (
            f"byte 0x{data[error.start]:02X} is not valid {encoding}; mend it or pass another --encoding"
        )
        raise source.refusal(message, line_at(before, len(before))) from None
    except (LookupError, ValueError):
        message = f"--encoding {quoted(encoding)} is unknown; try utf-8, utf-16, cp1252 or shift_jis"
        raise source.refusal(message) from None


def _utf8_or_code_page(data: bytes, source: Source) -> str:
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as error:
        # Damaged UTF-8 is refused at its bad byte: a code page would garble all the rest.
        return "utf-8" if _is_mostly_utf8(data) else _code_page(data, error.start, source)
    return "utf-8"


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * text.count("\ufffd") <= beyond_ascii


def _code_page(data: bytes, first_bad_byte: int, source: Source) -> str:
    """Windows-1252 if the text reads well in it, since statistics cannot place a few accented names."""
    words = [word for word in dict.fromkeys(_WORD.findall(data)) if not word.isascii()][:_SAMPLE_WORDS]
    line = line_at(data[:first_bad_byte].decode("latin-1"), first_bad_byte)
    sample = b" ".join(words)
    if not _NOT_WESTERN.search(sample.decode("cp1252", "replace")):
        encoding = "cp1252"
    else:
        encoding = _likeliest_code_page(sample, line, source)
    example = quoted(words[0].decode(encoding, "replace"))
    source.note(
        f"not UTF-8, so read as {encoding}: line {line} has {example}; pass --encoding if that is wrong"
    )
    return encoding


def _likeliest_code_page(sample: bytes, line: int, source: Source) -> str:
    from charset_normalizer import from_bytes

    matches = list(from_bytes(sample, cp_isolation=_CODE_PAGES))
    likely = [match for match in matches if match.coherence >= _MIN_COHERENCE] or matches
    if len(likely) == 1:
        return likely[0].encoding
    choices = " or ".join(dict.fromkeys([*(match.encoding for match in likely[:3]), "cp1252"]))
    raise source.refusal(f"not UTF-8, and the encoding is unclear; pass --encoding, perhaps {choices}", line)
