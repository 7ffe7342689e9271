"""What a column's heading says about its cells."""

import re
import unicodedata
from functools import lru_cache

from config.people_file.table import tidy

_CURRENCY = re.compile(
    r"\b(?:currency|ccy|devise|moneda|währung)\b|^curr?\.?(?: code)?$|[币幣][种種别別]|[货貨][币幣](?!资金)"
)
_HOME = re.compile(r"\b(?:base|home|converted|reporting|functional)\b|本位?[币幣]|折[合算]")
_FOREIGN = re.compile(r"\b(?:original|orig|foreign|fx|exchange rate)\b|[原外][币幣]|[汇匯]率")
_FLOW = re.compile(
    r"\b(?:in|out|(?:in|out)flow|income|expense|expenditure|debit|credit|paid|received|receipt|payment|deposit"
    r"|withdrawal|spent|refund)s?\b|收入|支出|[借贷貸]方|[收付退]款|存入|支取|转[入出]|[入出]库"
)
_MONEY = re.compile(
    r"\b(?:amount|amt|price|cost|profit|margin|tax|vat|fee|revenue|sale|gmv|total|value|net|gross|spend|discount"
    r"|turnover|salary|budget|balance)s?\b|[额額价價费費税稅款]|利润|毛利|成本|销售|营收|工资|预算"
)
_COUNT = re.compile(r"\b(?:count|qty|quantity|units|number|orders|hours|days|rate|percent)\b|[数數量率%]")


@lru_cache(maxsize=4096)
def folded(cell: str) -> str:
    return " ".join(tidy(unicodedata.normalize("NFKC", cell)).casefold().replace("_", " ").split())


def words_of(heading: str) -> str:
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))


def is_of_currencies(heading: str) -> bool:
    words = words_of(heading)
    return bool(_CURRENCY.search(words)) and not re.search(r"\brate\b|率", words)


def is_converted(heading: str) -> bool:
    """As in "Base amount" or 本位币金额."""
    return bool(_HOME.search(words_of(heading)))


def is_foreign(heading: str) -> bool:
    """As in "Original amount" or 汇率."""
    return bool(_FOREIGN.search(words_of(heading)))


def is_flow(heading: str) -> bool:
    """One side of a ledger, in which a row fills either this column or another."""
    return bool(_FLOW.search(words_of(heading)))


def is_money(heading: str) -> bool:
    words = words_of(heading)
    return bool(_MONEY.search(words) or _FLOW.search(words)) and not _COUNT.search(words)
