"""The words and signs that name a currency: those of the Unicode CLDR, and the ones that people say."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies

from engine.nlp.spans import Span, normalise

# What these mean to anyone whose own currency does not share the name.
_USUAL = {
    "CNY": "¥ rmb yuan kuai 人民币 元人民币 块钱 元 圆 块",
    "GBP": "£ pound pounds quid sterling 英镑 镑",
    "USD": "$ us$ dollar dollars buck bucks 美元 美金 美刀 刀",
    "EUR": "€ euro euros 欧元 欧",
    "JPY": "jp¥ yen 日元 日币 円",
    "HKD": "hk$ 港币 港元 港纸",
    "SGD": "s$ sg$ 新币 新元 新加坡元",
    "AUD": "a$ 澳元 澳币",
    "CAD": "c$ 加元 加币",
    "NZD": "纽币 纽元",
    "TWD": "nt$ ntd 台币 新台币",
    "KRW": "₩ won 韩元 韩币",
    "INR": "₹ rupee rupees 卢比",
    "CHF": "franc francs 法郎 瑞郎",
    "THB": "฿ baht 泰铢 泰币",
    "RUB": "₽ rouble roubles ruble rubles 卢布",
    "MYR": "ringgit 马币 林吉特",
    "VND": "₫ 越南盾",
    "IDR": "rupiah 印尼盾",
    "MOP": "澳门元 澳门币",
}
_USUALLY = {name: code for code, names in _USUAL.items() for name in names.split()}
# These also count other currencies: 美金50块 is fifty dollars.
GENERIC = ("元", "圆", "块", "块钱")
_ALSO_USED_FOR = {
    "¥": "JPY",
    "rs": "INR LKR NPR",
    **dict.fromkeys(("$", "dollar", "dollars", "buck", "bucks"), "AUD CAD HKD MXN NZD SGD TWD"),
    **dict.fromkeys(GENERIC, "HKD MOP SGD TWD"),
}
# Signs that the CLDR has only in a country's own English. Loading those hundred locales would slow every command.
_LOCAL_SIGNS = {
    "$": "AUD BBD BMD BSD BZD CAD FJD GYD JMD KYD LRD NAD NZD SBD SGD TTD XCD",
    "£": "FKP GIP SHP SSP",
    "kr": "DKK NOK SEK",
    "rf": "MVR RWF",
    "rs": "MUR PKR SCR",
    "ar": "MGA",
    "cfp": "XPF",
    "fbu": "BIF",
    "gb£": "GBP",
    "gh₵": "GHS",
    "ksh": "KES",
    "le": "SLE",
    "mk": "MWK",
    "mop$": "MOP",
    "nfk": "ERN",
    "rm": "MYR",
    "rp": "IDR",
    "sr": "SCR",
    "t$": "TOP",
    "tsh": "TZS",
    "ush": "UGX",
    "vt": "VUV",
    "ws$": "WST",
    "₦": "NGN",
    "₾": "GEL",
}
# The CLDR has these only with a country's name, or not at all.
_OF_NO_COUNTRY = (
    "lire kronor kroner zł reais lei 比索 迪拉姆 第纳尔 里亚尔 里拉 克朗 兹罗提 福林 谢克尔 兰特 雷亚尔 先令 盾 铢 外币"
)
# What a bare figure is in when it was paid abroad.
LOCAL = "local currency"
_UNNAMED = (LOCAL, "local money", "foreign currency", "their currency", "当地货币", "当地币", "当地的钱", "本地货币")
_ENGLISH_WORDS = "all amd bob cup gel mop pen pens sos top mark marks gold real reals"
_ONLY_AFTER = {*GENERIC, "欧", "刀", "盾", "镑", "won", "try", "mad", "rub", "cop", "ron", "rand", "dong", "lei", "sol"}
_LONGEST = 32
_NEW_YEAR = "元旦"


@cache
def _names() -> Mapping[str, frozenset[str]]:
    """Each name, with the currencies in use that go by it."""
    codes = {code for territory in get_global("territory_currencies") for code in get_territory_currencies(territory)}
    names: defaultdict[str, set[str]] = defaultdict(set, {name: set() for name in _OF_NO_COUNTRY.split()})
    names |= {name: set() for name in _UNNAMED}
    for name, code in _cldr_names(codes):
        names[normalise(name).removesuffix(".")].add(code)
    for name, others in (*_USUALLY.items(), *_ALSO_USED_FOR.items(), *_LOCAL_SIGNS.items()):
        names[name].update(others.split())
    ordinary = {*_ENGLISH_WORDS.split(), *"abcdefghijklmnopqrstuvwxyz"}
    return {name: frozenset(codes) for name, codes in names.items() if name not in ordinary}


@cache
def _longest_names() -> Mapping[str, int]:
    """By their first two characters, so that most places in a sentence are passed over at once."""
    return {name[:2]: len(name) for name in sorted(_names(), key=len)}


def _cldr_names(codes: set[str]) -> Iterator[tuple[str, str]]:
    english, chinese = Locale("en"), (Locale("zh"), Locale("zh", script="Hant"))
    for code in codes:
        yield code, code
        yield from ((locale.currencies.get(code, code), code) for locale in chinese)
        name = english.currencies.get(code, code)
        unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        for whole in (name, unaccented):
            yield from ((words + plural, code) for words in (whole, whole.split()[-1]) for plural in ("", "s"))
    for locale in (english, *chinese):
        yield from ((sign, code) for code, sign in locale.currency_symbols.items() if code in codes)


def currency_of(name: str, home: str | None) -> str:
    """Its code. A name that could mean several currencies, or none that is known, comes back as it was written."""
    if name in _UNNAMED:
        return LOCAL
    codes = called(name)
    if home in codes and home:
        return home
    # Two letters may also be any other abbreviation.
    is_plain = len(codes) == 1 and not re.fullmatch("[a-z]{2}", name)
    return _USUALLY.get(name) or (next(iter(codes)) if is_plain else name)


def called(name: str) -> frozenset[str]:
    """The codes of the currencies that go by a name."""
    return _names().get(name, frozenset())


def is_code(currency: str) -> bool:
    return bool(re.fullmatch("[A-Z]{3}", currency))


def is_sign(text: str) -> bool:
    return bool(text) and unicodedata.category(text[-1]) == "Sc"


def _is_name(text: str, start: int, end: int) -> bool:
    """Whether that stretch names a currency, and is no part of a longer word."""
    if text[start:end] not in _names() and not (end - start == 1 and is_sign(text[start])):
        return False
    cuts_word = any(place and re.fullmatch("[a-z]{2}", text[place - 1 : place + 1]) for place in (start, end))
    return not cuts_word and not text.startswith(_NEW_YEAR, end - 1)


def currency_at(text: str, start: int) -> Span[str] | None:
    """The longest name that starts there."""
    longest = _longest_names().get(text[start : start + 2], 1)
    for end in range(min(len(text), start + longest), start, -1):
        if _is_name(text, start, end):
            return Span(start, end, text[start:end])
    return None


def currency_before(text: str, end: int) -> Span[str] | None:
    """The longest name that ends there, if it is one that is written before its number."""
    # Letters before a sign say whose dollar or pound it is: MX$, "HK $", E£.
    if is_sign(text[:end]) and (letters := re.search(r"(?<![a-z])([a-z]{1,3})( ?)$", text[max(0, end - 6) : end - 1])):
        name = letters[1] + text[end - 1]
        if (len(letters[1]) > 1 and called(name)) or (len(letters[1]) < 3 and not letters[2]):
            return Span(end - 1 - len(letters[0]), end, name)
    for start in range(max(0, end - _LONGEST), end):
        is_in_reach = end - start <= _longest_names().get(text[start : start + 2], 1)
        if is_in_reach and text[start:end] not in _ONLY_AFTER and _is_name(text, start, end):
            return Span(start, end, text[start:end])
    return None


def currencies_in(text: str) -> list[str]:
    """The names that stand away from any number: "in euros", 是美金."""
    found, end = [], 0
    for place in re.finditer(r"(?<![a-z])[a-z]|[^\x00-\x7f]|\$", text):
        if place.start() >= end and (span := currency_at(text, place.start())):
            name, end = span.value, span.end
            is_usual = name in _USUALLY or name.upper() in _USUAL or name in _OF_NO_COUNTRY.split()
            # A rare code or a short name is more likely some other word, unless it stands alone or follows "in".
            stands_alone = (
                re.search(r"[,(] ?$", text[max(0, span.start - 2) : span.start]) and text[end : end + 1] in ").,"
            )
            is_plain = (
                stands_alone
                or len(name) > 4
                or (len(name) > 2 and not name.isascii())
                or text.endswith("in ", 0, span.start)
            )
            if (is_usual or is_plain) and name not in _ONLY_AFTER:
                found.append(name)
    return found
