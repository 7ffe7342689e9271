"""Countries and large cities in a sentence, for the currency that is paid there."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.spans import Span, normalise

# The CLDR names countries and the cities of time zones. These are the usual names that it lacks.
_OTHERS = {
    "AE": "abu_dhabi uae 阿布扎比 阿联酋",
    "AU": "canberra 澳洲",
    "CA": "montreal ottawa 蒙特利尔",
    "CH": "geneva basel 日内瓦",
    "CN": "beijing shenzhen guangzhou hangzhou chengdu 北京 深圳 广州 杭州 成都",
    "DE": "munich frankfurt hamburg 慕尼黑 法兰克福",
    "ES": "barcelona 巴塞罗那",
    "GB": "uk england scotland edinburgh manchester 爱丁堡 曼彻斯特",
    "HK": "hk 香港",
    "IN": "mumbai delhi new_delhi bangalore bengaluru chennai hyderabad pune 孟买 新德里 班加罗尔",
    "IT": "milan 米兰",
    "JP": "osaka kyoto nagoya yokohama fukuoka sapporo 大阪 京都 名古屋 横滨 福冈 札幌",
    "KR": "korea busan 釜山",
    "US": "usa america san_francisco seattle boston washington las_vegas 旧金山 西雅图 波士顿 硅谷",
    "VN": "hanoi 河内",
}
_MOST_WORDS, _MOST_CHARACTERS = 3, 6
_THERE_BEFORE = lazy_pattern(r"(?:\bin (?:the )?|在)$")
_THERE_AFTER = lazy_pattern(r"的?(?:出差|当地|期间|打车|住宿|酒店)| (?:taxi|cab|hotel)")
_BOUND_FOR = lazy_pattern(r"(?:\b(?:to|from) (?:the )?|[去飞到往赴回至])$")


@cache
def _countries() -> Mapping[str, str]:
    """Each place, with the code of its country."""
    countries = {name.replace("_", " "): code for code, names in _OTHERS.items() for name in names.split()}
    english, chinese = Locale("en"), Locale("zh")
    for zone, code in get_global("zone_territories").items():
        countries[zone.rpartition("/")[2].replace("_", " ").lower()] = code
        countries[chinese.time_zones.get(zone, {}).get("city", "")] = code
    for locale in (english, chinese):
        countries |= {normalise(name): code for code, name in locale.territories.items() if code.isalpha()}
    return countries


def read_places(text: str) -> Iterator[Span[str]]:
    """In normalised text. The value is the country's code."""
    countries, taken = _countries(), 0
    for word in re.finditer(f"[a-z]+|[{HAN}]", text):
        start = word.start()
        if word[0].isascii():
            ends = [start + later.end() for later in re.finditer("[a-z]+", text[start : start + 40])][:_MOST_WORDS]
        else:
            ends = list(range(start + 2, min(len(text), start + _MOST_CHARACTERS) + 1))
        named = [end for end in ends if text[start:end] in countries]
        if named and start >= taken:
            taken = named[-1]
            yield Span(start, taken, countries[text[start:taken]])


def local_currencies(text: str) -> dict[str, bool]:
    """The currencies of the places named, each with whether the speaker says that they were there.

    The far end of a journey is left out, since its ticket is bought at home.
    """
    found: dict[str, bool] = {}
    for place in read_places(text):
        before = text[max(0, place.start - 10) : place.start]
        was_there = bool(_THERE_BEFORE.search(before) or _THERE_AFTER.match(text, place.end))
        if was_there or not _BOUND_FOR.search(before):
            for code in get_territory_currencies(place.value)[:1]:
                found[code] = was_there or found.get(code, False)
    return found
