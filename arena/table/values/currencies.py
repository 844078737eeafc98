"""Telling a currency sign or code from the amount that it stands beside."""

import re

from arena.table.memo import for_short_texts

_ISO_CODES = (
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD "
    "CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD "
    "GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD "
    "KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK "
    "NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD "
    "SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD "
    "XCG XOF XPF YER ZAR ZMW ZWG"
)
_CODES = frozenset(_ISO_CODES.split())
# Many codes are also words (`2 cup`, `top 10`), so only these count in any letter case.
_NAMES = (
    "usd eur gbp jpy cny chf cad aud nzd inr brl mxn sek nok dkk pln "
    "dollar dollars euro euros kr kr. fr. rs rs. zł kč rp rp. đ 円 元 원"
)
_ANY_CASE = frozenset(_NAMES.split())
# Currencies that have no cents, or none in use. `¥` is also the yuan's sign, which never has three decimals.
_WHOLE_CODES = "BIF CLP COP DJF GNF HUF IDR IRR ISK JPY KMF KRW LAK PYG RWF UGX UZS VND VUV XAF XOF XPF"
_WHOLE_CURRENCY = re.compile(
    rf"(?<![a-z])(?:{'|'.join(_WHOLE_CODES.split())}|rp)(?![a-z])|[¥￥₫đ₩￦원円₲₭]", re.IGNORECASE
)
_ONE_GROUP = re.compile(r"[^0-9]*[1-9][0-9]{0,2}([.,])[0-9]{3}(?![.,]?[0-9])")

# The cent sign is left out: 50¢ is not 50 of the column's unit.
_SIGN = re.compile(r"\b(?:US|AU|CA|HK|MX|NT|NZ|[ACRS])\$|\b(?:CN|JP)¥|[$£¤¥֏৳฿៛\u20a0-\u20c0＄￡￥￦]")
_WORD = re.compile(r"[^\W\d_]+\.?")
_AMOUNT = re.compile(r"([^0-9]*)(.*[0-9])([^0-9]*)")
_NO_CENTS = re.compile(r"^[.,]--?")


@for_short_texts
def without_currency(text: str) -> str:
    """Plain text less at most one sign and one code, which may stand on either side of the digits."""
    parts = _AMOUNT.fullmatch(text)
    if parts is None:
        return text
    before, digits, after = parts.groups()
    margins, signs = _SIGN.subn(" ", f"{before}0{_NO_CENTS.sub('', after)}")
    words = _WORD.findall(margins)
    if signs > 1 or len(words) > 1 or not all(map(_is_code, words)):
        return text
    before, _, after = _WORD.sub("", margins).partition("0")
    return before.lstrip() + digits + after.rstrip()


def thousands_mark(text: str) -> str | None:
    """The dot of `IDR 25.000`: before three digits, in a currency without cents, it is no decimal mark."""
    group = _ONE_GROUP.match(text)
    return group[1] if group and is_in_whole_currency(text) else None


def is_in_whole_currency(text: str) -> bool:
    return _WHOLE_CURRENCY.search(text) is not None


def _is_code(word: str) -> bool:
    return word in _CODES or word.lower() in _ANY_CASE
