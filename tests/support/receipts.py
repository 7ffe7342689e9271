"""Invoices drawn for the tests, after public descriptions of their layouts. None is a real one."""

import io
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

from bot.testing.made_up_files import pdf_of

FONT = Path(__file__).parents[2] / "jobs/reports/fonts/NotoSansCJKsc-subset.otf"
_DIGITS = "零壹贰叁肆伍陆柒捌玖"


def in_capitals(amount):
    """For less than 100,000."""
    yuan, cents = divmod(int(abs(Decimal(str(amount))) * 100), 100)
    words = ""
    for digit, unit in zip(f"{yuan:05}", ("万", "仟", "佰", "拾", ""), strict=True):
        words += _DIGITS[int(digit)] + unit if digit != "0" else "" if words.endswith("零") else "零"
    jiao, fen = divmod(cents, 10)
    small = (f"{_DIGITS[jiao]}角" if jiao else "零") + (f"{_DIGITS[fen]}分" if fen else "") if cents else "整"
    return f"{words.strip('零') or '零'}圆{small}"


def invoice_page(number, amount, day, item="*运输服务*客运服务费", *, code=None, capitals=None):
    """Pieces (x, y, text) of a 数电发票 or, with a `code`, an older one. The blank form is drawn first."""
    total, day = Decimal(str(amount)), date.fromisoformat(str(day))
    net = round(total / Decimal("1.06"), 2)
    capitals = capitals or ("（负数）" if total < 0 else "") + in_capitals(total)
    form = [
        (200, 30, "上海增值税电子普通发票" if code else "电子发票（普通发票）"),
        *([(400, 22, "发票代码：")] if code else []),
        (400, 38, "发票号码："),
        (400, 54, "开票日期："),
        (20, 95, "购买方 名称："),
        (310, 95, "销售方 名称："),
        (20, 115, "纳税人识别号："),
        (310, 115, "纳税人识别号："),
        *((x, 150, words) for x, words in ((20, "项目名称"), (360, "金 额"), (440, "税率"), (520, "税 额"))),
        (40, 240, "合 计"),
        (20, 265, "价税合计（大写）"),
        (400, 265, "（小写）"),
        (20, 300, "备 注"),
    ]
    values = [
        *([(455, 22, code)] if code else []),
        (455, 38, number),
        (455, 54, f"{day.year}年{day.month:02}月{day.day:02}日"),
        (90, 95, "示例科技有限公司"),
        (95, 115, "910000000000000001"),
        (380, 95, "示例服务有限公司"),
        (385, 115, "91000000MA0000002X"),
        *((x, 170, words) for x, words in ((20, item), (360, f"{net}"), (440, "6%"), (520, f"{total - net:.2f}"))),
        (355, 240, f"¥{net}"),
        (515, 240, f"¥{total - net:.2f}"),
        (150, 265, capitals),
        (445, 265, f"¥{total:.2f}"),
        (70, 300, f"销方银行账号：{day.year % 100}001234567890123456"),
    ]
    return form + values


def invoice_pdf(number, amount, day, item="*运输服务*客运服务费", **more):
    """`number` has 20 digits, or 8 with a `code`. The item is read back without its *category*."""
    return pdf_of(invoice_page(number, amount, day, item if item.startswith("*") else f"*服务*{item}", **more))


def till_page(*rows):
    """Each row is a text, or a label and an amount. All the labels are drawn first."""
    cells = [(row,) if isinstance(row, str) else row for row in rows]
    pieces = [(40 + 180 * x, 30 + 18 * y, words) for y, row in enumerate(cells) for x, words in enumerate(row)]
    return sorted(pieces)


def ofd_of(values, form=()):
    """The `form` is in a template, as an invoice's labels are. A point is taken for a third of a millimetre."""

    def part(root, inside):
        return f'<ofd:{root} xmlns:ofd="http://www.ofdspec.org/2016">{inside}</ofd:{root}>'

    def content(pieces):
        objects = "".join(
            f'<ofd:TextObject Boundary="{x / 3} {y / 3} 60 4"><ofd:TextCode X="0" Y="3">{words}</ofd:TextCode>'
            "</ofd:TextObject>"
            for x, y, words in pieces
        )
        return f"<ofd:Content><ofd:Layer>{objects}</ofd:Layer></ofd:Content>"

    document = (
        '<ofd:CommonData><ofd:TemplatePage ID="2" BaseLoc="Tpls/Form.xml"/></ofd:CommonData>'
        '<ofd:Pages><ofd:Page ID="1" BaseLoc="/Doc_0/Pages/Content.xml"/></ofd:Pages>'
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("OFD.xml", part("OFD", "<ofd:DocBody><ofd:DocRoot>Doc_0/Doc.xml</ofd:DocRoot></ofd:DocBody>"))
        package.writestr("Doc_0/Doc.xml", part("Document", document))
        package.writestr("Doc_0/Tpls/Form.xml", part("Page", content(form)))
        package.writestr("Doc_0/Pages/Content.xml", part("Page", f'<ofd:Template TemplateID="2"/>{content(values)}'))
    return file.getvalue()


def toll_page(number, amount, day):
    """A 财政电子票据."""
    rows = ["某省车辆通行费票据（电子）", ("票据代码：99000126", f"票据号码：{number}"), f"开票日期：{day}"]
    return till_page(*rows, (f"金额合计（大写）{in_capitals(amount)}", f"（小写）{amount}"))


def picture_of(pieces, tilt=0):
    from PIL import Image, ImageDraw, ImageFilter, ImageFont

    picture, font = Image.new("RGB", (1200, 680), "ivory"), ImageFont.truetype(FONT, 20)
    for x, y, words in pieces:
        ImageDraw.Draw(picture).text((2 * x, 2 * y), words, "#222", font, anchor="ls")
    return picture.rotate(tilt, Image.Resampling.BICUBIC, True, fillcolor="gray").filter(ImageFilter.GaussianBlur(0.5))


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()
