"""The words by which any data is asked about, in English and Chinese. All patterns take normalised text."""

import re
from functools import cache

from config.lazy import lazy_pattern
from engine.nlp.content_words import OF_ANY_QUESTION, Fillers
from engine.nlp.when.words import CARDINAL, SMALL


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
    rf"which ({_N}) (?=days|weeks|months|hours)", rf"(?:(?<=最.的)|(?<=最.)|(?<=哪))({SMALL}) ?个?(?=[天日周月]|小时)"
)
# What is left of "which two…" or 最高的三个 once the rest is read.
A_COUNT = _any(_N.replace(SMALL, "[0-9]{1,2}"), rf"{SMALL} ?[个款家名位种]|{SMALL}(?=\x01)")
ORDERS = {
    "lowest": _any(
        rf"{_BOTTOM}|least|fewest|ascending|low(?:est)? to high(?:est)?", "最[低少小]|垫底|倒数|从[低少小]到[高多大]"
    ),
    "worst": _any("worst|weakest|poorest|lagging", "最[差弱烂糟]|最不好|最严重"),
    "best": _any("best|strongest|winner|best(?=sellers?)|healthiest", "最[好佳强棒火]|最畅销|冠军"),
    "highest": _any(
        rf"high(?:est)? to low(?:est)?|{_TOP}|most|greatest|peak(?:ed)?|descending|led|leads?",
        "最[高多大]|最厉害|从[高多大]到[低少小]|峰值|高峰|最(?=\x01)",
    ),
}
RANKS = _any("rank(?:ed|ings?|s)?|sort(?:ed)?|leaderboard|league table|in order", "排[个一]?下?[名行序]榜?|排一?下")
WHICH = _any("which|what|who", "哪一?[个款家种]?|谁")
WHY = _any(
    r"why|how come|caus(?:ed|es?|ing)|dr[oi]ve[ns]?|driv(?:ing|ers?)|behind|reasons?|explain(?:s|ed)?|explanation"
    r"|what happened|what(?:'s| is) (?:going on|up) with|accounts? for|responsible|contribut\w+|to blame|dragged",
    "为什么|为啥|为何|什么原因|啥原因|原因|怎么回事|咋回事|怎么了|咋了|导致|造成|解释|拖累|归因|因为"
    "|(?:怎么|咋)会?(?=.{0,6}[降跌掉涨升少高低多差变])(?![样么])",
)
DIRECTIONS = {
    "down": _any(
        r"drop(?:s|ped|ping)?|f[ae]ll(?:s|en|ing)?|(?<!break )(?<!broken )down|declin\w+|dip(?:s|ped)?|decreas\w+"
        r"|low(?:er)?|less|fewer|slump(?:ed)?|shr[ai]nk|plunged?|tank(?:ed)?|slipped|lost|reduc\w+|smaller",
        "下[降滑跌]|降[低幅]?|跌幅?|(?<![去除删])掉|减少|回落|变?[低少]",
    ),
    "up": _any(
        r"r[io]s(?:e[ns]?|ing)|(?<!pull )(?<!look )(?<!bring )(?<!stack )up(?! to)|increas\w+|gr[eo]w(?:s|n|th|ing)?"
        r"|high(?:er)?|more|spik\w+|jump(?:s|ed)?|surg\w+|climb(?:s|ed)?|gain(?:s|ed)?|bigger|larger|soared",
        "上[升涨]|增[长加幅]|飙升?|[暴猛]?[涨增]幅?|升高?|提[高升]|变?[高多]",
    ),
    "worse": _any(r"worse\w*|bad(?:ly)?|poor(?:ly)?|weak(?:er)?|deteriorat\w+", "恶化|不好|(?<=[变更很太么较\x01])差"),
    "better": _any(r"better|improv\w+|stronger|ahead", "好转|改善|[变更]好"),
}
COMPARES = _any(
    r"vs?\.?|versus|against|compar\w+|than|differen\w+|gap|chang(?:e[ds]?|ing)|relative|stacks? up|side by side|beat"
    r"|outs(?:old|ell)|outperform\w*|pk"
    r"|mov(?:e[ds]?|ement)|shift(?:ed)?|swings?|delta|variance|head to head|match(?:ed)? up",
    "对比|相比|比较|比一比|比比|对照|波动|变[化动]|[高低多少]出|超过|领先|落后|差[了距别异额]|相差|差(?=多|得|的|了)|变了|比|(?<=\x01)较",
)
SHIFTS = {
    "week": _any(
        r"(?:the )?same (?:day|time|days|period|point) (?:of )?(?:last week|a week (?:ago|earlier|before))"
        r"|(?:the )?(?:week (?:before|earlier|prior)(?! last)|(?:previous|prior|preceding) week)"
        r"|week[ -]o(?:n|ver)[ -]week|wow",
        "上周同(?:期|一?天|一?时间?段?)|周[环同]比|(?<![目之])前一周|再上一?周",
    ),
    "month": _any(
        r"(?:the )?same (?:day|time|days|period|point) (?:of )?last month|month[ -]o(?:n|ver)[ -]month|mom"
        r"|(?:the )?(?:month (?:before|earlier|prior)(?! last)|(?:previous|prior|preceding) month)",
        "上个?月同期|月环比|(?<![目之])前一个月",
    ),
    "year": _any(r"(?:the )?same \w+ last year|year[ -]o(?:n|ver)[ -]year|yoy|(?:the )?year before", "去年同期|同比"),
    "day": _any(
        r"(?:the )?(?:day before(?! y)|(?:previous|prior) day)|day[ -]o(?:n|ver)[ -]day"
        r"|(?:the )?same (?:time|period) yesterday",
        "(?<![目之])前一[天日]|昨[天日]同(?:期|一?时间?段?)|日环比",
    ),
    "previous": _any(r"(?:the )?(?:previous|prior|preceding) period|(?:the )?period before", "环比|上一?期"),
}
# These ask for the comparison by themselves, where "the week before" may ask for that week.
SHIFT_COMPARES = _any(r"\w+[ -]o(?:n|ver)[ -]\w+|wow|mom|yoy", "[环同]比")


def _by_unit(unit: str, adjective: str, chinese: str) -> re.Pattern[str]:
    return _any(
        rf"{unit}[ -](?:by|to)[ -]{unit}|(?:by|per|each|every|which|what)(?: single)? {unit}s?|{adjective}",
        rf"(?:每一?个?|按|逐|分|各|哪一?个?|哪几)(?:{chinese})",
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
TREND = _any(r"trend(?:s|ed|ing)?|over time|timeline|history|evolved?|chart|graph|plot", "走势图?|趋势图?|曲线图?")
AVERAGE = _any(
    r"(?:on )?av(?:erage|g)(?: daily| per day| a day)?|daily av(?:erage|g)|(?:per|a) day on average",
    "日均|平均每?[天日]?",
)
SHARE = _any(r"shares?|percent(?:age)?|proportion|fraction|%", "占比|比例|份额|百分[比之]几?|占")
EXCEPT = _any(
    r"exclud(?:e|ing)|excl\.?|except|without|(?:other than|apart from|aside from|but not)|not (?:counting|including)"
    r"|leav(?:e|ing) out|besides|minus|outside|ignor(?:e|ing)",
    "不(?:包?含|包括|算上?|看|要)|[排剔去扣]除|去掉|除[了去]?",
)
EXCEPTED = lazy_pattern("[以之除]外|外(?=[,的其])|不[算要看]|[去除删]掉|[排剔去]除")
# Unlike those, it is of one value alone: "not Wuhan, Beijing".
NOT = _any("not(?: in| for| from| at)?", "不是")
ADDS = _any("add|plus|include|as well", "加上|再加|算上")
OVERALL = _any(
    r"overall|company[ -]?wide|whole company|everything|everywhere|all of them|across the board",
    "全公司|整体|总体|全部|所有|总的",
)
HOW_MANY = _any("how many(?! yuan| rmb)|number of|count", "多少[个次]|几[个次]|[次个]数")
# Their parts would each pass as a word that says nothing.
OTHER_FIGURES = _any(r"per sec|(?<!i )mean", "中位数?|最[大小]值|分位数?|(?<!平)均值")
GOES_ON = _any(
    r"(?:what|how) about|^(?:ok(?:ay)?,? |thanks,? )?(?:and|now|but|just|only)"
    r"|same|instead|again|there$|that|those|its?|them|their",
    r"^(?:好的?,? ?)?(?:那|再|换|改|只)|呢\W*$|它|其中|同样",
)
# "My requests" and 我的请求 are nobody's data but the asker's.
ONES_OWN = _any(
    r"my|mine|(?:did|have|do|am) i|(?<!can )(?<!could )(?<!may )i (?:have|made|sent|get|got|am|keep|had)|i'?m|i'?ve",
    r"(?<![帮给发诉让替])我(?![们司想要看问查需])",
)
_OCCASION = (
    r"meeting|deck|slides?|review|stand-?up|sync|presentation|board|boss|manager|note|update|retro|post-?mortem|recap"
    r"|write-?up|summary|planning|call(?!s)|qbr|1:1|[0-9]{1,2}(?::[0-9]{2})? ?[ap]m"
)
# Who wants to know, and what for. None of it changes what is asked.
FRAME = lazy_pattern(
    r"^(?:good )?(?:morning|afternoon|evening)(?: \w+)?[,.!]|^(?:早上?好?|[上下中]午好|晚上好)[啊呀]?[,!。 ]"
    r"|(?:^|(?<=[,.!:] ))(?:[a-z']+ ){1,3}(?:(?:is|are|was|keeps?) asking|asked|wants?|needs?|would like)"
    r"(?: me)?(?: for| to know| to see| about)?(?= )"
    r"|\bwhen(?:ever)? you (?:get|have) an? \w+|\bif you (?:can|could|have an? \w+)|\bno (?:rush|hurry)|\bin advance"
    rf"|\b(?:for|before|ahead of) (?:my|our|the|a|an|today's|tomorrow's)(?: [a-z0-9']+){{0,2}}?"
    rf" (?:{_OCCASION})\b(?! volume)"
    r"|(?:^|(?<=[,!。] )|(?<=[,!。]))[\u4e00-\u9fff]{1,4}?(?:那边)?"
    r"(?:在问|在催|问我?|想要|想看|想知道|要看|需要|要)(?=[^,。?!]{3})"
    r"|(?:(?<=[,!。] )|(?<=[,!。])|^)[^,。?!\x01]{0,8}"
    r"(?:[要急]着?用|等着[用要]|开会用?|汇报用?|复盘|写[周日月]报|有空的?时?候?)(?=[,。!]|$)"
)
# An aside with one of these may narrow the question.
NARROWS = _any(
    r"only|just(?! (?:got|been|saw|had|want|need|curious|a|\w+ing|\w+ed)\b)|exclud\w+|except|without|not|^(?:in|for|from|at|by|per|with|before|after|on|via|net|if|and)",
    r"[只仅除按]|不[含算包要]|税|^(?:用|以|换|折)",
)

FILLERS = Fillers(
    f"""
    {OF_ANY_QUESTION.words.replace(" first", " ")}
    how hows did doing done go goes going went gone get gets getting make made making take took taken bring brought
    had having come came coming run ran running hit reach reached see saw seen seeing say said handle handled serve
    served receive received generate generated record recorded log logged throw threw return end ended stand stands
    sit sitting perform performs performed performing performance performer performers fare fared looked manage
    managed figure figures number numbers amount amounts value values totals sum data stats statistics result results
    level far till until through thru during over across between among within per each every individual individually
    separately respectively split break breaking broken broke down group grouped both either together combined entire
    whole full alone ones they them their theirs who where when while whether not no yes terms based into off send
    share provide report reports summarise summarize update fill need needs needed interested appreciate appreciated
    good great nice cool perfect thats lets got team everyone dear evening asap urgent meant mean sry oops nope nah
    happen happened occur occurred big large sharply suddenly sudden significantly lot really very such seem seems cny
    rmb yuan money worth dig drill deep analyse analyze analysis detail details specifically side table were aren
    weren hasn haven doesn whose whom since onwards onward inclusive exact actual respective particular pulled pulling
    racked clock clocked rake raked earn earned earning notch post posted achieve achieved experience experienced
    suffer suffered cop fetched wondered hoping hope love keen mind able curious glance recap snapshot version way
    wise basis chunk piece bit little few rough ballpark tally ping shoot hand pass quote read rundown lay laid line
    lined put walk talk dive understand contribute contributed comes bringing taking standing handling serving
    throwing tracking track shape shaping trending holding hold held landed land finish finished closed close turn
    turned chance favour favor kind sort kinda sorta basically simply single grand absolute overall aggregate
    cumulative headline topline complete raw plain simple short fast real super pretty quite rather even still already
    ever somewhat noticeably much guys all folks someone somebody anyone anybody everybody person sir boss bro buddy
    hmm huh whoa yikes omg wtf hell heck earth damn alright right sure fine noted gotcha interesting weird strange odd
    oh ah finally lastly also plus too though tho then thx tks tia pls plz specific given listed ordered labelled
    shown displayed same instead about gonna wheres whos didn t don isn wasn please latest

    不对 我是说 是说 说错了 找出 找 加 给个 就行 就好 即可 够了 来个 来一份 一份 份 报个 瞅瞅 扫一眼 一眼 过一下
    盘一下 捋 理 整理 核对 核实 统计下 调出 调取 拉出 列举 罗列 排列 顺序 逐个 挨个 依次 具体 准确 精确 大致 总的
    来讲 而已 罢了 左右 上下 什么样 啥样 啥情况 咋 怎么 哪里 哪儿 哪边 是谁 到哪 如此 这样 那样 这种 一些 一点 有点
    稍微 不少 很多 好多 挺多 那么多 这么多 特别 非常 好像 似乎 感觉 觉得 听说 发现 看到 看起来 看着 原来 竟然 居然
    莫名 一直 仍然 依然 再次 另外 此外 还有 然后 接着 继续 顺带 同时 以及 并且 而且 但是 不过 可是 收到 明白 了解
    好嘞 好滴 可以 嗯嗯 哦哦 行吧 赶紧 尽快 马上 立刻 快点 在线等 帮个忙 方便 有劳 多谢 谢谢啦 哈哈 兄弟 大家 各位
    接到 进来 跑了 跑 打了 扛 贡献 拿到 做到 做了 卖出 入账 实际 现有 已有 当天 当日 当周 当月 那天 那周 那几天
    这段时间 时间段 多少钱 怎么样 咋样 怎样 如何 表现 数据 数字 数值 金额 总额 总量 总数 总计 合计 累计 共计 汇总
    统计 加起来 加一起 加在一起 合起来 一起 总和 明细 详细 分布 分析 拆分 拆开 拆解 细分 分开 分组 展开 维度 各个
    每个 每一个 各自 按照 分一下 全天 整个 一整 整 期间 之间 以来 为止 截至 截止 到现在 到目前 至今 完成 达到 实现
    产生 出现 发生 处理 返回 一下子 突然 这么 那么 明显 大幅 厉害 还是 到底 主要 方面 来说 来看 而言 看看 查查 说说
    讲讲 拉取 导出 发给 输出 提供 展示 报表 报告 水平 状况 人民币 元 块 钱 公司 我司 全 这些 那些 它们 他们 里面
    里边 其中 其他 其它 其余 剩下 别的 单独 单看 换成 改成 换 改 同样 好的 谢啦 谢了 早啊 上午好 下午好 大佬 老师
    同学 哥 姐 急 快 最新 是不是 有没 没有 没 有多 多大 多高 好 行 对 做 出 发 拉 算 排 画 拆 分 按 每 总 共 在 从
    到 至 于 跟 同 把 被 里 中 内 间 上 这 它 再 又 才 更 很 挺 太 啦 来 去 过 着 地 为 次 说 报 一 两 俩 谁 哪 条
    家 款 种 名 位 图 表 值 数 当 时 们 样 会 让 使 些
    """
)


@cache
def _operators() -> list[re.Pattern[str]]:
    tables = (ORDERS, DIRECTIONS, UNITS, GRAINS)
    return [*(pattern for table in tables for pattern in table.values()), COMPARES, OVERALL, SHARE, WHY, TREND]


def is_common(words: str) -> bool:
    """Whether they mean something in any question, so that a value of that name must be introduced."""
    is_a_time = re.fullmatch(r"[\d\W]+|(?:to|yester)day|[今昨]天", words)
    return bool(is_a_time) or not FILLERS.others_in(words) or any(one.fullmatch(words) for one in _operators())
