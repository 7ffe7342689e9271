"""Words that hold a request together and give it no value. Any other word beside a value may change what it means."""

from config.lazy import lazy_pattern

ENGLISH = frozenset(
    """
    a an the this that these those my me mine our us we i i'm i'd i'll i've im it it's its he she they him her his them
    their you your who which whose when while since because as so but and or nor if then than also too just only again
    for of on in at to from by with into onto via after before during between over up out off back inc incl including
    is are was were be been being am will would can could may might should must shall do does did has have had having
    need needs needed want wants wanted like get gets got getting give make made let let's put take took go goes going
    went come comes came coming set add create open start starts started starting begin begins beginning submit file
    raise register process arrange prepare sort run kick help use used using send sent look see
    please pls plz kindly thanks thank thx ty cheers hi hello hey dear morning afternoon sorry oops ok okay yes no not
    actually instead meant mean change now asap soon here there all both some any another new next last first day date
    total totalling altogether sum amount cost costs costing price charge charged fee fare bill tip tax vat spent spend
    paid pay owe owed worth exactly cash card receipt invoice attached name named called someone person colleague team
    accept accepts accepted sign signs signed offer contract hire hired welcome join joins joined joining recruit intern
    manager report reports reporting work works working based office department staff employee member full part
    permanent confirmed agreed due ready effective week month year kick setup setting everything good great news
    role position job account request form paperwork mr mrs ms miss dr one same time s ll d ve re m
    """.split()  # noqa: SIM905
)
_CHINESE_WORDS = """
    麻烦 谢谢 多谢 感谢 辛苦 你好 您好 不好意思 抱歉 尽快 需要 可以 能否 能不能 已经 正式 预计 计划 确定 定于 开始 一下
    一共 总共 合计 共计 总计 申请 提交 发起 办理 安排 处理 准备 登记 录入 手续 流程 费用 金额 发票 附件 自己 我们 他们
    这个 那个 一个 一位 一名 同事 同学 先生 女士 姓名 名字 日期 时间 担任 职位 加入 公司 应该 其实 不对 改成 改为 错了
    确认 签约 签了 接受 录用 录取 招聘 新招 新来 员工 新人 实习 全职 部门 团队 汇报 上级 主管 领导 工作 应聘 面试 通过
    帮忙 相关 系统 信息 资料 账号 开通 创建 新建 启动 事宜 这边 那边 大家 过来 当天 早上 上午 下午 提前 抓紧 及时
    然后 另外 还有 因为 所以 来回 往返 现金 刷卡 微信 支付
"""
_CHINESE_CHARACTERS = (
    "的了是为在从到去来给帮替把让请要想能会将已有和与及跟于就也都还再共没不无"
    "我你您他她这那个位名叫做办走下用花付买含整吧啊呢吗哈哦呀嘛啦"
)
CHINESE = lazy_pattern("|".join([*_CHINESE_WORDS.split(), f"[{_CHINESE_CHARACTERS}]"]))
HAN = "\u3400-\u9fff"
