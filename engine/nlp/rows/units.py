"""What things are counted in, and what is only their size."""

import re

from engine.nlp.qualifiers import CLASSIFIER
from engine.nlp.when.words import L, R

# Chinese. One of these after a number may describe the thing instead: 2米网线, 四人桌.
SIZES = "平方米|平米|公斤|千克|公里|小时|[米升斤吨人位门页天晚夜次程站年月]"
UNIT = rf"(?:平方米|平米|千克|{CLASSIFIER}|[块片颗枚副对组打板罐盏面扇架款令提捆盆顶幅棵株串筒沓扎匹具座尊])"
# Unlike a bag or a case, one of these is seldom the thing itself.
BULK = r"(?:box|pack|packet|ream|carton|crate|roll|pair|pallet)"
PACKS = rf"(?:{BULK}|case|bottle|bag|set|tin|can)"
PRICED_BY = (
    rf"(?:{PACKS}|each|ea|unit|pcs?|seat|user|licen[cs]e|head|person|kg|km|mile|metre"
    rf"|hour|day|night|week|month|year){R}"
)
# A figure that is followed by one of these is part of a name.
SIZE_AFTER = (
    r"[ -]?(?:(?:inch(?:es)?|[kmgt]b|[mck]?m|ft|foot|[km]?w|v|[kmg]?hz|mah|k?g|m?l|oz|gsm|ports?|pins?|cores?|way|bit"
    rf"|seater|watts?|volts?|litres?|k|u|d|mp|ply|st|nd|rd|th|[ap]m|o'clock){R}|in(?=[ -]1|[ ,]*$)"
    r"|[\"”″%°]|''|英?寸|[口核瓦伏号型代层楼级折]|毫[米升安])"
)
_MEASURE = re.compile(
    rf"{SIZES}|[箱盒包袋卷桶瓶打罐令提捆对组周]|(?:{PACKS}|dozen|kg|kilo|metre|meter|litre|hour|day|night|week|month|year)"
    r"(?:e?s)?"
)


def is_measure(unit: str) -> bool:
    """Unlike 个 or "pieces", it says how much one is."""
    return bool(_MEASURE.fullmatch(unit))


def is_a_pack(words: str) -> bool:
    """As in "pair of speakers"."""
    return bool(re.search(rf"{L}{PACKS} of{R}", words))


def do_not_fit(counted_in: str, priced_by: str, thing: str) -> bool:
    """As in "3 boxes of pens at £1 a pen", where the count times the price is not the cost."""
    if not priced_by or counted_in.startswith(priced_by):
        return False
    return is_measure(counted_in) or (is_measure(priced_by) and priced_by not in thing)
