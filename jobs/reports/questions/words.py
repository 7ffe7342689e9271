"""The words by which any data is asked about, in English and Chinese. All patterns take normalised text."""

import re
from functools import cache

from config.lazy import lazy_pattern
from engine.nlp.when.words import CARDINAL, SMALL
from jobs.reports.questions.fillers import FILLERS


def _any(english: str, chinese: str = "") -> re.Pattern[str]:
    return lazy_pattern(rf"(?<![a-z])(?:{english})(?![a-z])" + (f"|{chinese}" if chinese else ""))


_N = rf"(?:{SMALL}|{CARDINAL})"
_NOT_A_TIME = r"(?![0-9十]| ?(?:个? ?(?:天|日|号|周|星期|月|小时|分钟|年)))"
_TOP, _BOTTOM = "top|highest|biggest|largest|leading", "bottom|lowest|smallest"
# Each has the number in its one group that takes part. They are read before times, which have numbers too.
COUNTED = {
    "highest": _any(
        rf"(?:{_TOP})[ -]?({_N})|({_N}) (?:{_TOP})|(?:number|no\.?|#) ?(1|one)",
        rf"(?<![目之以此])前 ?({SMALL}){_NOT_A_TIME} ?[名位个大的]?|第({SMALL})(?![天周个十])[名位]?",
    ),
    "lowest": _any(
        rf"(?:{_BOTTOM})[ -]?({_N})|({_N}) (?:{_BOTTOM})",
        rf"(?:倒数第?|最?后|末) ?({SMALL}){_NOT_A_TIME} ?[名位个]?",
    ),
    "best": _any(rf"best[ -]?({_N})|({_N}) best"),
    "worst": _any(rf"worst[ -]?({_N})|({_N}) (?:worst|weakest)"),
}
# "The three best days" are no period of three days.
COUNTED_STEPS = _any(
    rf"which ({_N}) (?=days|weeks|months|hours)",
    rf"(?:(?<=最[高低多少好差大小]的)|(?<=最[高低多少好差])|(?<=哪))({SMALL}) ?个?(?=[天日周月]|小时)",
)
# What is left of "which two…" or 最高的三个 once the rest is read.
A_COUNT = _any(_N.replace(SMALL, "[0-9]{1,2}"), rf"{SMALL} ?[个款家名位种]|{SMALL}(?=\x01)")
ORDERS = {
    "lowest": _any(
        rf"{_BOTTOM}|least|fewest|shortest|most (?:few|less|little|low|small)|ascending|low(?:est)? to high(?:est)?",
        "最[低少小短]|垫底|倒数|从[低少小]到[高多大]",
    ),
    "worst": _any("worst|weakest|poorest|lagging", "最[差弱烂糟]|最不好|最严重"),
    "best": _any("best|strongest|winner|best(?=sellers?)|healthiest", "最[好佳强棒火]|最畅销|冠军"),
    "highest": _any(
        rf"high(?:est)? to low(?:est)?|{_TOP}|most|greatest|(?:led|leads?)(?= [io]n )|longest|peak(?:ed)?|descending",
        "最[高多大长久]|最厉害|从[高多大]到[低少小]|峰值|高峰|最(?=\x01)",
    ),
}
RANKS = _any("rank(?:ed|ings?|s)?|sort(?:ed)?|leaderboard|league table|in order", "排[个一]?下?[名行序]榜?|排一?下")
WHICH = _any("which|what|who", "哪一?[个款家种]?|谁")
WHY = _any(
    r"why|how come|caus(?:ed|es?|ing)|dr[oi]ve[ns]?|driv(?:ing|ers?)|behind|reasons?|explain(?:s|ed)?|explanation"
    r"|what happened|what(?:'s| is) (?:going on|up) with|accounts? for|responsible|contribut\w+|to blame|dragged",
    "为什么|为啥|为何|什么原因|啥原因|原因|怎么回事|咋回事|怎么了|咋了|导致|造成|解释|拖累|归因|因为"
    "|(?:根[子源因]|问题|症结)出?在哪[里儿]?"
    "|(?:怎么|咋)会?(?=.{0,6}[降跌掉涨升少高低多差变])(?![样么])",
)
DIRECTIONS = {
    "down": _any(
        r"drop(?:s|ped|ping)?|f[ae]ll(?:s|en|ing)?|(?<!break )(?<!broken )down|declin\w+|dip(?:s|ped)?|decreas\w+"
        r"|low(?:er)?|less|fewer|slump(?:ed)?|shr[ai]nk|plunged?|tank(?:ed)?|slipped|lost|reduc\w+|smaller",
        "下[降滑跌]|降[低幅]?|跌幅?|(?<![去除删])掉|减少?|回落|变?[低少]",
    ),
    "up": _any(
        r"r[io]s(?:e[ns]?|ing)|(?<!pull )(?<!look )(?<!bring )(?<!stack )up(?! to)|increas\w+|gr[eo]w(?:s|n|th|ing)?"
        r"|high(?:er)?|more|spik\w+|jump(?:s|ed)?|surg\w+|climb(?:s|ed)?|gain(?:s|ed)?|bigger|larger|soared",
        "上[升涨]|增[长加幅]|飙升?|[暴猛]?[涨增]幅?|升高?|提[高升]|变?[高多]",
    ),
    "worse": _any(
        r"worse\w*|bad(?:ly)?|poor(?:ly)?|weak(?:er)?|deteriorat\w+", "恶化|退步|不好|(?<=[变更很太么较\x01])差"
    ),
    "better": _any(r"better|improv\w+|stronger|ahead", "好转|改善|进步|好(?:一?[点些]|了)|[变更]好"),
}
COMPARES = _any(
    r"vs?\.?|versus|against|compar\w+|than|differen\w+|gap|chang(?:e[ds]?|ing)|relative|stacks? up|side by side|next to"
    r"|alongside|beat"
    r"|outs(?:old|ell\w*)|outperform\w*|pk"
    r"|mov(?:e[ds]?|ement)|shift(?:ed)?|swings?|delta|variance|head to head|match(?:ed)? up",
    "对比|相[比较]于?|相对于?|比较|比一比|比比|对照|波动|变[化动]|[高低多少]出|超过|领先|落后|差[了距别异额]|相差|差(?=[多得的了\0])|变了|比|(?<=\x01)较",
)
SHIFTS = {
    "week": _any(
        r"(?:the )?same (?:day|time|days|period|point) (?:of )?(?:last week|a week (?:ago|earlier|before))"
        r"|(?:the )?(?:week (?:before|earlier|prior)(?! last)|(?:previous|prior|preceding) week)"
        r"|week[ -]o(?:n|ver)[ -]week|wow",
        "上周同(?:期|一?天|一?时间?段?)|周[环同]比|(?<![目之])前一周|再上一?周|再?往前推?一?个?(?:周|星期)",
    ),
    "month": _any(
        r"(?:the )?same (?:day|time|days|period|point) (?:of )?last month|month[ -]o(?:n|ver)[ -]month|mom"
        r"|(?:the )?(?:month (?:before|earlier|prior)(?! last)|(?:previous|prior|preceding) month)",
        "上个?月同期|月环比|再?往前推?一个?月|(?<![目之])前一个月",
    ),
    "year": _any(r"(?:the )?same \w+ last year|year[ -]o(?:n|ver)[ -]year|yoy|(?:the )?year before", "去年同期|同比"),
    "day": _any(
        r"(?:the )?(?:day before(?! y)|(?:previous|prior) day)|day[ -]o(?:n|ver)[ -]day"
        r"|(?:the )?same (?:time|period) yesterday",
        "再?往前推?一天|(?<![目之])前一[天日]|昨[天日]同(?:期|一?时间?段?)|日环比",
    ),
    "previous": _any(r"(?:the )?(?:previous|prior|preceding) period|(?:the )?period before", "环比|上一?期"),
}
# These ask for the comparison by themselves, where "the week before" may ask for that week.
SHIFT_COMPARES = _any(r"\w+[ -]o(?:n|ver)[ -]\w+|wow|mom|yoy", "[环同]比")


def _by_unit(unit: str, adjective: str, chinese: str) -> re.Pattern[str]:
    return _any(
        rf"{unit}[ -](?:by|to)[ -]{unit}|(?:by|per|each|every|which|what)(?: single)? {unit}s?|{adjective}"
        rf"|(?:one|an?) {unit} (?:at a time|(?:per|to a|a) (?:line|row))",
        rf"(?:每一?个?|按|逐|分|各|哪一?个?|哪几)(?:{chinese})|一个?(?:{chinese})一(?:个?(?:{chinese})|[行条个])",
    )


GRAINS = {
    "hour": _by_unit("hour", "hourly", "小时|时段"),
    "day": _by_unit("(?:day|date)", "daily", "[天日]期?"),
    "week": _by_unit("week", "weekly", "周|星期"),
    "month": _by_unit("month", "monthly", "月份?"),
}
# A unit that is left over, as in "the best day".
UNITS = {
    "hour": _any("hours?", "小时|时段"),
    "day": _any("days?|dates?", "那?一?天|日期"),
    "week": _any("weeks?", "周"),
    "month": _any("months?", "月份?"),
}
TREND = _any(r"trend(?:s|ed|ing)?|over time|timeline|history|evolved?|chart|graph|plot", "走势图?|趋势图?|[曲折]线图?")
AVERAGE = _any(
    r"(?:on )?av(?:erage|g)(?: daily| per day| a day)?|daily av(?:erage|g)|(?:per|a) day on average",
    "日均|平均每?[天日]?",
)
SHARE = _any(r"shares?|percent(?:age)?|proportion|fraction|%", "占比|比例|份额|百分[比之]几?|占")
# Beside a comparison, these ask for no share.
IN_PERCENT = lazy_pattern("percent|%|百分")
EXCEPT = _any(
    r"exclud(?:e|ing)|excl\.?|ex|except|without|(?:other than|apart from|aside from|but not)|not (?:counting|including)"
    r"|leav(?:e|ing)(?: out)?|skip(?:ping)?|remov(?:e|ing)|besides|minus|outside|ignor(?:e|ing)",
    "不(?:包?含|包括|算上?|看|要)|[排剔去扣]除|去掉|[抛撇]开|刨[去掉]|除[了去]?",
)
EXCEPTED = _any(
    "(?:left|taken|stripped|filtered) out|excluded|removed|aside(?! from)",
    "[以之除]外|外(?=[,的其])|不[算要看]|[去除删]掉|[排剔去]除",
)
# Unlike those, it is of one value alone: "not Wuhan, Beijing".
NOT = _any("not(?: in| for| from| at)?", "不是")
# The "four" of "all four services".
ALL_OF = lazy_pattern(rf"(?<=all ){_N}(?= \x01)|(?<=the ){_N}(?= \x01)|{SMALL}个(?=\x01)")
BESIDE = _any("and|or|plus|vs|versus|against|with", "[,&+/、和与及跟]|还有|对比")
NONE_OF = lazy_pattern(r"(?:\b(?:no|zero|without) |(?<!有)没有?|[无零])$")
# A statement, and not a question, such as "login is throwing errors today".
TELLS = _any("is|are|keeps?|kept|has been|have been|seems?|broken(?! down)", "[很太又]|一直|老是|总是|了\\W*$")
# What asks for a group's figures without naming a measure.
HOW_IS = _any(r"how|figures?|numbers?|stats|data|results?|perform\w*|what did", "怎么?样|咋样|如何|情况|多少|表现|数据")
ADDS = _any("add|plus|include|as well", "加上|再加|算上")
OVERALL = _any(
    r"overall|company[ -]?wide|whole company|everything|everywhere|all of them|across the board"
    r"|total(?= \x01)",
    "全公司|整体|总体|全部|所有|总的|总(?=\x01)",
)
HOW_MANY = _any("how many(?! yuan| rmb)|number of|count", "多少[个次]|(?<![哪余他它这那下])几[个次]|[次个]数")
NOW = _any(r"right now|at (?:the|this) moment|currently|current|now(?=\W*$)|atm|rn", "现在|目前|当前|此刻")
EACH = _any("each|every|per", "[各每]")
# Beside a period, these only point back at it.
THEN = _any(
    "(?:that|the) (?:same )?(?:day|week|month|period)(?! (?:before|after))", "[再重]新?(?:[发算查来看]一?[遍次下])"
)
# Forecasts, and statistics whose parts would each pass as a word that says nothing.
OTHER_FIGURES = _any(
    r"per sec|(?<!i )mean|will(?! you)|going to (?:be|hit|reach|sell|make|do|end|close)"
    r"|forecast\w*|predict\w*|estimat\w+|project(?:ed|ions?)?|expect\w*|guess",
    "中位数?|最[大小]值|分位数?|(?<!平)均值|预[计测估]|估[计算]|将会|能不能[到达超]",
)
GOES_ON = _any(
    r"(?:what|how) about|^(?:ok(?:ay)?,? |thanks,? )?(?:and|now|but|just|only|in|for|by)"
    r"|same|instead|again|there$|that|those|its?|them|their",
    r"^(?:好的?,? ?)?(?:那|再|换|改|只)|呢\W*$|它|其中|同样",
)
# "My requests" and 我的请求 are nobody's data but the asker's.
ONES_OWN = _any(
    r"my|mine|(?:did|have|do|am) i|(?<!can )(?<!could )(?<!may )i (?:have|made|sent|get|got|am|keep|had)|i'?m|i'?ve",
    r"(?<![帮给发诉让替])我(?![们司想要看问查需])",
)
# An aside with one of these may narrow the question.
NARROWS = _any(
    r"only|just(?! (?:got|been|saw|had|want|need|curious|a|\w+ing|\w+ed)\b)|exclud\w+|except|without"
    r"|not(?! sure| urgent)|^(?:in|for|from|at|by|per|with|before|after|on|via|net|if|and)",
    r"[只仅除按]|不[含算包要]|税|^(?:用|以|换|折)",
)
ASKS_FURTHER = _any("^(?:which|what|who|where|how)", "哪|谁|还是|多少")


@cache
def _operators() -> list[re.Pattern[str]]:
    tables = (ORDERS, DIRECTIONS, UNITS, GRAINS)
    return [*(pattern for table in tables for pattern in table.values()), COMPARES, OVERALL, SHARE, WHY, TREND]


def is_common(words: str) -> bool:
    """Whether they mean something in any question, so that a value of that name must be introduced."""
    is_a_time = re.fullmatch(r"[\d\W]+|(?:to|yester)day|[今昨]天", words)
    return bool(is_a_time) or not FILLERS.others_in(words) or any(one.fullmatch(words) for one in _operators())
