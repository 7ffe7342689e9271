"""What people say around a question about data, none of which changes what is asked.

A word that could name a measure, a group or a condition has no place here: it must stay unknown.
"""

from config.lazy import lazy_pattern
from engine.nlp.content_words import OF_ANY_QUESTION, Fillers

_OCCASION = (
    r"meeting|deck|slides?|review|stand-?up|sync|presentation|board|boss|manager|note|update|retro|post-?mortem|recap"
    r"|write-?up|summary|planning|call|qbr|1:1|pack|paper|memo|email|newsletter|report|records?|reference|audit"
    r"|doc(?:ument)?|sheet|spreadsheet|ticket|handover|briefing|huddle|all-hands|pitch"
    r"|reconciliation|close|[0-9:]{1,5} ?[ap]m"
)
_CLAUSE_START = r"(?:^|(?<=[,.!?:;。] )|(?<=[,!?:;。]))"
_FRAMES = [
    r"^(?:good )?(?:morning|afternoon|evening)(?: \w+)?[,.!]|^(?:早上?好?|[上下中]午好|晚上好)[啊呀]?[,!。 ]",
    # Who wants to know.
    rf"{_CLAUSE_START}(?:[a-z']+ ){{1,3}}(?:(?:is|are|was|keeps?) asking|ask(?:ed|s)?|wants?|needs?|would like)"
    r"(?: me)?(?: for| to know| to see| about)?(?= )",
    rf"{_CLAUSE_START}[\u4e00-\u9fff]{{1,4}}?(?:那边)?(?:在问|在催|问我?|想要|想看|想知道|要看|需要|让我|要)(?=[^,。?!]{{3}})",
    # Whatever leads up to the question itself.
    rf"{_CLAUSE_START}(?=[^,.?!]*?\b(?:i|i'm|my|we|we're|our|someone|is|are)\b)(?!(?:for|in|at|of|on|from|by|with)\b)"
    r"[a-z' ]+?(?= (?:why|what|how|which)\b)",
    r"\bwhen(?:ever)? you (?:get|have) an? \w+|\bif you (?:can|could|have an? \w+)|\bno (?:rush|hurry)|\bin advance",
    r"\bat your (?:earliest )?convenience|\(含\)",
    # What for.
    rf"^(?:[a-z']+ ){{0,3}}(?:{_OCCASION})(?: prep)?: ",
    rf"\b(?:for|before|ahead of)(?: [a-z0-9']+){{0,3}}? (?:{_OCCASION})(?: (?:{_OCCASION}))?\b(?! volume)",
    rf"{_CLAUSE_START}[^,。?!]{{0,8}}(?:[要急]着?用|等着[用要]|开会用?|汇报用?|复盘|写[周日月]报|有空的?时?候?)(?=[,。!]|$)",
    r"用[于来作][^,。?!]*",
    # Any verb that asks for it, and any exclamation.
    rf"(?:{_CLAUSE_START}|(?<=please )|(?<=you )|(?<=kindly ))[a-z]+(?= (?:me|us|the|our|out|up|what|how|which|why)\b)",
]
FRAME = lazy_pattern("|".join(_FRAMES))

FILLERS = Fillers(
    OF_ANY_QUESTION.words.replace(" first", "")
    + """
    stack stacked buckets bucket bucketed lumped lump pooled baseline benchmark reference rewind back fill slice sliced
    pie bar row rows column columns granularity never missing still thing only due hand handy ready remember remind
    times splitted wich whats wat hw pleas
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
    throwing tracking track shape shaping trending holding hold held landed land finish finished turn
    turned chance favour favor kind sort kinda sorta basically simply single grand absolute overall aggregate
    cumulative headline topline complete raw plain simple short fast real super pretty quite rather even still already
    ever somewhat noticeably much guys all folks someone somebody anyone anybody everybody person sir boss bro buddy
    hmm huh whoa yikes omg wtf hell heck earth damn alright right sure fine noted gotcha interesting weird strange odd
    oh ah finally lastly also plus too though tho then thx tks tia pls plz specific given listed ordered labelled
    shown displayed same instead about gonna wheres whos didn t don isn wasn please latest name names identify
    calculate compute work worked tabulate outline present reported reporting describe compile prepare gather collect
    extract retrieve obtain produce print spit surface advise inform clarify verify validate examine inspect
    investigate review assess quantify highlight flag point pinpoint spot pick select list lists listing organise
    organize arrange dump paste forward text dm refresh rerun redo repeat filter narrow limit restrict focus zoom
    switch swap flip try use using keep leave requesting asked asking wanting needing seeking trying checking
    wondering thinking reckon think believe feel feels felt heard hear noticed notice told says appears appear
    apparently supposedly ooh ooo oooh aha ahh aw eh meh phew yay yeah yep yup ya hi hello hiya heya howdy greetings
    sorry apologies excuse pardon bother bothering disturb trouble kindly gratefully thankful grateful obliged regards
    lovely brilliant awesome amazing excellent wonderful neat sweet fair enough makes sense understood precisely
    particularly especially mainly mostly primarily largely clearly obviously honestly frankly seriously literally
    totally fully briefly shortly urgently immediately promptly eventually ultimately unusually surprisingly
    unexpectedly strangely oddly dramatically drastically massively hugely slightly marginally considerably
    substantially heavily steeply actually definitely probably perhaps main primary key major root underlying chief
    principal factor factors culprit story deal matter part portion thing things stuff info information insight
    insights picture situation reading readout view look glimpse peek gist idea answer metric metrics kpi kpis
    subtotal rollup roll rolled aggregated summed added adding totalled totaled totalling totaling accumulated alike
    apiece being been become became becoming stay stayed remain remained gotten gave giving occurring happening
    happens show shows showed showing tell tells telling logging recording receiving processing processed process
    fielded field answered dealt hitting reaching achieving generating producing produced period periods timeframe
    window range span stretch interval moment us ours me he she his her him madam colleague colleagues friend friends
    pleas pleez thanku thankyou ty tysm cheers request measure set whichever whoever earner earners mix thrown

    里头 核 核个 大不大 多不多 高不高 好不好 对不对 一行 一条 出来 下来
    起来 基准 基数 参照 救 答 顺手 随便 挨着 摆 放 搁 看成
    不对 我是说 是说 说错了 找出 找 加 给个 就行 就好 即可 够了 来个 来一份 一份 份 报个 瞅瞅 扫一眼 一眼 过一下
    盘一下 捋 理 整理 核对 核实 统计下 调出 调取 拉出 列举 罗列 排列 顺序 逐个 挨个 依次 具体 准确 精确 大致 总的 来讲
    而已 罢了 左右 上下 什么样 啥样 啥情况 咋 怎么 哪里 哪儿 哪边 是谁 到哪 如此 这样 那样 这种 一些 一点 有点 稍微
    不少 很多 好多 挺多 那么多 这么多 特别 非常 好像 似乎 感觉 觉得 听说 发现 看到 看起来 看着 原来 竟然 居然 莫名
    一直 仍然 依然 再次 另外 此外 还有 然后 接着 继续 顺带 同时 以及 并且 而且 但是 不过 可是 收到 明白 了解 好嘞 好滴
    可以 嗯嗯 哦哦 行吧 赶紧 尽快 马上 立刻 快点 在线等 帮个忙 方便 有劳 多谢 谢谢啦 哈哈 兄弟 大家 各位 接到 进来
    跑了 跑 打了 扛 贡献 拿到 做到 做了 卖出 入账 实际 现有 已有 当天 当日 当周 当月 那天 那周 那几天 这段时间 时间段
    多少钱 怎么样 咋样 怎样 如何 表现 数据 数字 数值 金额 总额 总量 总数 总计 合计 累计 共计 汇总 统计 加起来 加一起
    加在一起 合起来 一起 总和 明细 详细 分布 分析 拆分 拆开 拆解 细分 分开 分组 展开 维度 各个 每个 每一个 各自 按照
    分一下 全天 整个 一整 整 期间 之间 以来 为止 截至 截止 到现在 到目前 至今 完成 达到 实现 产生 出现 发生 处理 返回
    一下子 突然 这么 那么 明显 大幅 厉害 还是 到底 主要 方面 来说 来看 而言 看看 查查 说说 讲讲 拉取 导出 发给 输出
    提供 展示 报表 报告 水平 状况 人民币 元 块 钱 公司 我司 全 这些 那些 它们 他们 里面 里边 其中 其他 其它 其余 剩下
    别的 单独 单看 换成 改成 换 改 同样 好的 谢啦 谢了 早啊 上午好 下午好 大佬 老师 同学 哥 姐 急 快 最新 是不是 有没
    没有 没 有多 多大 多高 好 行 对 做 出 发 拉 算 排 画 拆 分 按 每 总 共 在 从 到 至 于 跟 同 把 被 里 中 内 间 上
    这 它 再 又 才 更 很 挺 太 啦 来 去 过 着 地 为 次 说 报 一 两 俩 谁 哪 条 家 款 种 名 位 图 表 值 数 当 时 们 样
    会 让 使 些 烦请 烦 劳烦 恳请 敬请 协助 协同 配合 支持一下 测算 核算 计算 算算 核查 查看 查阅 查找 检索 调阅 提取
    获取 获知 告知 知悉 说明 阐述 列示 列明 列表 呈现 汇报 报送 反馈 回复 答复 同步 分享 提交 出具 生成 制作 梳理 归纳
    总结 概括 评估 判断 确定 定位 排查 看一看 查一查 算一算 说一说 问问 请问下 打听 想问 想看 想要 想知道 关注 关心
    好奇 需 须 望 盼 烦劳 给出 给下 发来 发下 发过来 贴 甩 丢 弄 搞 来一下 拿 取 要下 相关 相应 对应 有关 关于 对于
    针对 就是 也就是 即 其 该 此 之 所 者 且 并 而 但 却 则 便 已 已经 曾 刚 刚刚 正 正在 将近 约 究竟 后 变 变得 成了
    为了 作为 进行 予以 加以 项 块儿 儿 边 样子 模样 程度 幅度 规模 体量 量级 成绩 成果 结果 战绩 指标 口径 概况 概览
    总览 总况 现状 状态 动态 近况 详情 细节 清单 名单 榜单 表格 图表 一览 数额 数目 总金额 总数额 额 总值 主因 因素
    根源 根因 源头 问题 出在 症结 毛病 缘故 缘由 背后 来源于 来自 源于 在于 由 由于 引起 带动 拉动 驱动 拉高 拉低 首尾
    含首尾 包含首尾 在内 内的 全部的 范围 区间 时期 阶段 以内 之内 当中 之中 当月的 整月 整周 整天 全月 全周 全日 单日
    一整天 一天 谢 感激 万分 不胜 费心 受累 打搅 抱歉 哦对 对了 好吧 好哒 行了 得嘞 嘿 哇塞 哎呀 哎哟 诶呀 咦 唉 呵呵
    嘻嘻 嘿嘿 哈哈哈 呐 喏 咧 啰 噻 请示 各位好 亲们 老板 领导 老大 经理 同事 小伙伴 朋友 新来的 新人 麻烦你 麻烦您
    一哈 一下下 一丢丢 下下 些许 稍 略 较为 相当 十分 极 巨 贼 蛮 终于 总算 果然 确实 的确 真 真的 实在 明明 难道 莫非
    是否 可否 能否 应当 大抵 大体 基本 几乎 差不多 恰好 正好 只是 仅 仅仅 单单 专门 特地 逐一 一一 各是 分别是 都是
    各有 共有 总有 共约 最终 到头来 算下来 加总 求和 相加 合并 汇集 累加 总的来说 整体上 点儿 影响
    走 落 冲 铺开 摊开 留 保留 几个 那段时间 过一遍 一遍 挑 论
    """
)
_TWO_CHARACTERS = frozenset(word for word in FILLERS.words.split() if len(word) == 2 and not word.isascii())


def is_a_filler(pair: str) -> bool:
    return pair in _TWO_CHARACTERS
