"""What a reader found, and where, so that one number is never read as two things."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

Found = TypeVar("Found", covariant=True)

# One character for one, so that offsets hold. These are the ones that office requests, dates and common names use.
_TRADITIONAL = str.maketrans(
    "萬億兩圓塊錢號這週個後禮報銷費車機飯鎊幣歐張間計鐵館賓辦請幫貳參叄陸點時鐘頭從開來過現當幾數兒內節農曆歷"
    "臘財約餘負單價總額筆臺輛頓樓層線門廳碼倉韓盧銖亞爾納羅蘭紐紙馬員職崗級師經產碩學專業實習應屆錄選歡為給讓"
    "將會與擔設發測試運營務術監權訪問統據庫讀寫賬帳戶刪審確認絕駁結狀態進詢績匯彙圖調補喪醫療護買購訂飛動長電"
    "話腦郵遞資廠議們嗎麼麽沒無還對錯謝說聽見準備處續創檔項關係維網絡雲軟體訓險證驗稅預國際區東華廣灣倫飲團隊"
    "辭離復複並於裡裏臨緊轉換戲齊啟閉須該麵衛陳劉楊黃趙吳孫鄭許鄧馮蕭蔣葉蘇呂鍾譚韋賈鄒閆龍賀顧龔嚴湯喬賴莊溫"
    "顏魯聶紀畢駱藍鮑簡連麥閻龐陽諸偉軍強傑濤麗靜紅剛輝鵬鳳穎曉慶榮寧條場雙隻冊頁歲叢誌鬆夥佈裝"
    "煩滿噸鈔減攤優頂簽",
    "万亿两圆块钱号这周个后礼报销费车机饭镑币欧张间计铁馆宾办请帮贰参叁陆点时钟头从开来过现当几数儿内节农历历"
    "腊财约余负单价总额笔台辆顿楼层线门厅码仓韩卢铢亚尔纳罗兰纽纸马员职岗级师经产硕学专业实习应届录选欢为给让"
    "将会与担设发测试运营务术监权访问统据库读写账账户删审确认绝驳结状态进询绩汇汇图调补丧医疗护买购订飞动长电"
    "话脑邮递资厂议们吗么么没无还对错谢说听见准备处续创档项关系维网络云软体训险证验税预国际区东华广湾伦饮团队"
    "辞离复复并于里里临紧转换戏齐启闭须该面卫陈刘杨黄赵吴孙郑许邓冯萧蒋叶苏吕钟谭韦贾邹闫龙贺顾龚严汤乔赖庄温"
    "颜鲁聂纪毕骆蓝鲍简连麦阎庞阳诸伟军强杰涛丽静红刚辉鹏凤颖晓庆荣宁条场双只册页岁丛志松伙布装"
    "烦满吨钞减摊优顶签",
)


@dataclass(frozen=True)
class Span(Generic[Found]):
    start: int
    end: int
    value: Found

    def overlaps(self, other: "Span[object]") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span[object]") -> bool:
        return self.start <= other.start and other.end <= self.end

    def holds_more_than(self, other: "Span[object]") -> bool:
        return self.holds(other) and not other.holds(self)


def simplified(text: str) -> str:
    return text.translate(_TRADITIONAL)


def normalise(text: str) -> str:
    """Lower case, half-width and simplified. A Chinese comma is a thousands separator only where it could be one."""
    if text.isascii():
        return " ".join(text.lower().split())
    spaced = re.sub(r"(?<=\d{4})，|，(?!\d{3}(?!\d))", "， ", text)
    # Folding would join these to the digits beside them: ①86, 10².
    spaced = re.sub(r"[①-⒛](?=\d)|(?<=\d)(?=[①-⒛])", "; ", re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹])", "^", spaced))
    visible = "".join(character for character in spaced if unicodedata.category(character) != "Cf")
    plain = simplified(unicodedata.normalize("NFKC", visible).lower())
    # On a receipt in traditional characters, 參 is three.
    return " ".join(re.sub("参(?=[拾佰仟万])|(?<=[拾佰仟])参", "叁", plain).split())


# For the workspace's own words, which are looked for in every message.
normalise_known = lru_cache(maxsize=65_536)(normalise)


def blank(text: str, spans: Iterable[Span[object]], mark: str = "\0") -> str:
    """The text, at the same length, with what has been read taken out."""
    for span in spans:
        text = text[: span.start] + mark * (span.end - span.start) + text[span.end :]
    return text


def without_denials(text: str) -> str:
    """ "不是86，是68" says 68, and "£25, not £20" says £25."""
    return re.sub(r"不是(?:(?!而?是|, ).)*|\bnot (?:(?!, | but | it\b).)*", " ", text)
