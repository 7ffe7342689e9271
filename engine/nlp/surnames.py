"""Word lists that tell a name from other words."""

from config.lazy import lazy_pattern

HAN = lazy_pattern(r"[\u3400-\u9fff]")


def _words(written: str) -> frozenset[str]:
    return frozenset(written.split())


CHINESE = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石"
    "金韦贾夏付方邹熊白孟秦邱侯江尹薛闫雷段龙史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤康易乔赖文施洪辛柯庄温樊兰殷葛伍倪俞翟安颜"
    "牛岳齐季鲁章聂耿焦左柳甘祝包宁尚符舒阮纪梅童凌毕单裴霍涂成苗谷盛曲翁冉骆蓝路游靳欧管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤穆卓"
    "古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟臧闵苟邬边卞姬仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟"
    "邝官封谈匡鞠惠荆乐冀郁胥南储栗燕楚鄢劳谌奚皮粟冼蔺楼盘闻厉伊仝郜阚花权帅屠朴练廉禹井祖漆巴丰卿狄计索宣晋傅萧阎黎邢庞詹申关"
)
CHINESE_COMPOUND = _words(
    "欧阳 司马 上官 诸葛 司徒 夏侯 皇甫 慕容 东方 令狐 尉迟 公孙 长孙 宇文 端木 南宫 轩辕 闻人 申屠"
)
ENGLISH = _words(
    "smith jones taylor williams wilson johnson davies robinson wright thompson evans walker roberts hughes edwards "
    "lewis harris clarke clark jackson turner cooper morris moore martin baker harrison morgan patel allen anderson "
    "phillips lee parker davis bennett miller shaw watson carter scott mitchell kelly adams campbell murphy stewart "
    "garcia rodriguez martinez hernandez lopez gonzalez nguyen kim khan singh kumar shah ali ahmed doe brown "
    "wang li zhang liu chen yang huang zhao wu zhou xu zhu hu guo lin chan wong"
)
_ORDINARY = _words(
    # Names and ids that are also everyday words.
    "will may mark bill june april august march jan summer autumn dawn hope grant sue pat rob bob art ray max chase "
    "rose joy faith frank rich drew miles lane page penny carol holly ivy iris jack nick don guy chip cash bud buck "
    "pay price cook hunter sunny sky star amber ruby crystal sandy rusty dean earl king major victor angel candy "
    "cherry coco apple happy lucky young long song sun he an so do to no be me my we us in on at it is as or of go "
    "can man you the and for not all any new one day fan ping hang tan ran yuan admin hr ops test user sales "
    "finance support info team bot root help office report data dev guest manager service system it's "
    "建设 建国 国庆 文明 文化 光明 明天 明年 明白 成功 成本 胜利 和平 平安 安全 健康 发展 发票 向前 东方 海洋 海外 "
    "高兴 高级 方向 方法 未来 永远 希望 自强 学习 学文 天天 小时 一天 一凡 一定 一起 思想 思路 智能 智慧 志愿 "
    "春天 春节 冬天 秋天 新年 新月 中华 中国 国家 国际 国内 家庭 世界 美丽 美好 优秀 正常 正式 文件 文档 文字 "
    "安排 可以 可能 子文 晨光 朝阳 长江 长城 青春 欢迎 欣赏 开心 立即 立刻 如意 如果 宁波 大海 大厦 金额 江南"
)


def is_ordinary_word(word: str) -> bool:
    return word in _ORDINARY
