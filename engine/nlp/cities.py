"""Well-known cities in a sentence. Knowing them shows where a name ends, and that it needs no capital."""

import re
from functools import cache

from config.lazy import lazy_pattern
from engine.nlp.spans import Span

# Names that are also ordinary words, such as Reading, Nice, 朝阳 and 来宾, are left out.
_CHINESE = """
    北京 上海 天津 重庆 香港 澳门 台北 高雄 台中 新竹 石家庄 唐山 秦皇岛 邯郸 邢台 保定 张家口 承德 沧州 廊坊
    衡水 雄安 太原 大同 阳泉 长治 晋城 朔州 晋中 运城 忻州 临汾 吕梁 呼和浩特 包头 乌海 赤峰 通辽 鄂尔多斯
    呼伦贝尔 巴彦淖尔 乌兰察布 锡林浩特 满洲里 沈阳 大连 鞍山 抚顺 本溪 丹东 锦州 营口 阜新 辽阳 盘锦 铁岭 葫芦岛
    长春 吉林 四平 辽源 通化 松原 延吉 哈尔滨 齐齐哈尔 鸡西 鹤岗 大庆 伊春 佳木斯 牡丹江 黑河 绥化 南京 无锡 徐州
    常州 苏州 南通 连云港 淮安 盐城 扬州 镇江 泰州 宿迁 昆山 江阴 常熟 张家港 太仓 杭州 宁波 温州 嘉兴 湖州 绍兴
    金华 衢州 舟山 台州 丽水 义乌 合肥 芜湖 蚌埠 淮南 马鞍山 淮北 铜陵 安庆 黄山 滁州 阜阳 宿州 六安 亳州 池州
    宣城 福州 厦门 莆田 三明 泉州 漳州 南平 龙岩 宁德 晋江 南昌 景德镇 萍乡 九江 新余 鹰潭 赣州 吉安 宜春 抚州
    上饶 济南 青岛 淄博 枣庄 东营 烟台 潍坊 济宁 泰安 威海 日照 临沂 德州 聊城 滨州 菏泽 郑州 开封 洛阳 平顶山
    安阳 鹤壁 新乡 焦作 濮阳 许昌 漯河 三门峡 南阳 商丘 信阳 周口 驻马店 武汉 黄石 十堰 宜昌 襄阳 鄂州 荆门 孝感
    荆州 黄冈 咸宁 随州 恩施 长沙 株洲 湘潭 衡阳 邵阳 岳阳 常德 张家界 益阳 郴州 永州 怀化 娄底 广州 韶关 深圳
    珠海 汕头 佛山 江门 湛江 茂名 肇庆 惠州 梅州 汕尾 河源 阳江 清远 东莞 中山 潮州 揭阳 云浮 南宁 柳州 桂林
    梧州 北海 防城港 钦州 贵港 玉林 百色 贺州 河池 崇左 海口 三亚 儋州 成都 自贡 攀枝花 泸州 德阳 绵阳 广元 遂宁
    内江 乐山 南充 眉山 宜宾 广安 达州 雅安 巴中 资阳 西昌 贵阳 六盘水 遵义 安顺 毕节 铜仁 昆明 曲靖 玉溪 保山
    昭通 丽江 临沧 大理 西双版纳 拉萨 日喀则 昌都 林芝 那曲 西安 铜川 宝鸡 咸阳 渭南 延安 汉中 榆林 商洛 兰州
    嘉峪关 金昌 天水 武威 张掖 平凉 酒泉 庆阳 定西 陇南 敦煌 西宁 格尔木 银川 石嘴山 吴忠 固原 中卫 乌鲁木齐
    克拉玛依 吐鲁番 哈密 喀什 和田 阿克苏 库尔勒 伊宁 石河子 东京 大阪 京都 名古屋 横滨 福冈 札幌 首尔 釜山 新加坡
    吉隆坡 槟城 曼谷 河内 胡志明 雅加达 马尼拉 金边 孟买 新德里 班加罗尔 迪拜 阿布扎比 多哈 利雅得 伊斯坦布尔
    特拉维夫 开罗 内罗毕 拉各斯 开普敦 约翰内斯堡 伦敦 曼彻斯特 伯明翰 爱丁堡 剑桥 牛津 都柏林 巴黎 里昂 柏林 慕尼黑
    法兰克福 斯图加特 汉诺威 杜塞尔多夫 阿姆斯特丹 鹿特丹 布鲁塞尔 苏黎世 日内瓦 维也纳 布拉格 华沙 布达佩斯 罗马 米兰
    马德里 巴塞罗那 里斯本 雅典 斯德哥尔摩 哥本哈根 奥斯陆 赫尔辛基 莫斯科 纽约 波士顿 华盛顿 芝加哥 西雅图 旧金山
    洛杉矶 圣何塞 拉斯维加斯 休斯顿 达拉斯 奥斯汀 亚特兰大 迈阿密 多伦多 温哥华 蒙特利尔 墨西哥城 圣保罗 悉尼 墨尔本
    奥克兰
"""
_ENGLISH = """
    beijing shanghai tianjin chongqing hong_kong macau taipei shenzhen guangzhou dongguan foshan zhuhai hangzhou
    ningbo nanjing suzhou wuxi hefei xiamen fuzhou nanchang jinan qingdao zhengzhou wuhan changsha nanning haikou
    sanya chengdu guiyang kunming lhasa xi'an xian lanzhou xining yinchuan urumqi hohhot taiyuan shijiazhuang shenyang
    dalian changchun harbin tokyo osaka kyoto nagoya yokohama seoul busan singapore kuala_lumpur penang bangkok hanoi
    ho_chi_minh_city jakarta manila mumbai delhi new_delhi bangalore bengaluru chennai hyderabad pune kolkata karachi
    dubai abu_dhabi doha riyadh istanbul tel_aviv cairo nairobi lagos cape_town johannesburg london manchester
    birmingham leeds liverpool sheffield bristol newcastle nottingham leicester coventry southampton portsmouth
    plymouth brighton exeter norwich york oxford cambridge milton_keynes swindon cardiff swansea edinburgh glasgow
    aberdeen dundee belfast dublin paris lyon marseille toulouse bordeaux berlin munich frankfurt hamburg cologne
    stuttgart hanover dusseldorf düsseldorf amsterdam rotterdam eindhoven brussels antwerp luxembourg zurich zürich
    geneva basel vienna prague warsaw krakow budapest bucharest rome milan turin naples madrid barcelona valencia
    lisbon porto athens stockholm gothenburg copenhagen oslo helsinki tallinn reykjavik moscow kyiv new_york boston
    washington philadelphia chicago detroit seattle portland denver san_francisco san_jose san_diego los_angeles
    las_vegas houston dallas austin atlanta miami toronto vancouver montreal ottawa mexico_city sao_paulo são_paulo
    rio_de_janeiro buenos_aires santiago bogota lima sydney melbourne brisbane perth auckland
"""
_HOME_BEFORE = lazy_pattern(r"(?:回到?|\b(?:back|home|return(?:ing)?) (?:to|in|from) )$")
_HOME_AFTER = lazy_pattern(r"[飞返]?回")
_PASSING_BEFORE = lazy_pattern(
    r"(?:[经跟和与陪见回]|[经路]过|经由|[不没]去"
    r"|\b(?:via|through|with|meet|see|near|not|from|(?:chang|stopp?)\w* (?:at|in)) )$"
)
_PASSING_AFTER = lazy_pattern(
    r"转[机车]|中转|过?来|的?同事|时间|附近|周边|['’]s\b| (?:colleagues?|time|layover|stopover|road|street)\b"
    r"| \w+ (?:is|are) (?:joining|coming|visiting)"
)


def read_cities(text: str) -> list[Span[None]]:
    """In normalised text."""
    return [Span(*city.span(), None) for city in _pattern().finditer(text)]


def is_on_the_way_home(city: Span[object], text: str) -> bool:
    return bool(_HOME_BEFORE.search(text, 0, city.start) or _HOME_AFTER.match(text, city.end))


def is_in_passing(city: Span[object], text: str) -> bool:
    """Whether it is a stop on the way, where someone else is from, a person's name, or not gone to after all."""
    return bool(_PASSING_BEFORE.search(text, 0, city.start) or _PASSING_AFTER.match(text, city.end))


def is_city(name: str) -> bool:
    return bool(_pattern().fullmatch(name))


@cache
def _pattern() -> re.Pattern[str]:
    chinese, english = ("|".join(sorted(names.split(), key=len, reverse=True)) for names in (_CHINESE, _ENGLISH))
    return re.compile(f"(?:{chinese})(?:市(?!场))?|(?<![a-z])(?:{english.replace('_', ' ')})(?![a-z])")
