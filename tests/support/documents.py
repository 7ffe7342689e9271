"""Small documents in the formats that are not text."""

import io
from zipfile import ZipFile

from openpyxl import Workbook

from bot.testing.made_up_files import pdf_of


def pdf(*lines):
    return pdf_of([(40, 40 + 15 * at, line) for at, line in enumerate(lines)])


def docx(*paragraphs):
    def run(text):
        bold = "<w:rPr><w:b/></w:rPr>" * text.startswith("*")
        return f"<w:p><w:r>{bold}<w:t>{text.lstrip('*')}</w:t></w:r></w:p>"

    space, file = "http://schemas.openxmlformats.org/wordprocessingml/2006/main", io.BytesIO()
    with ZipFile(file, "w") as archive:
        body = "".join(map(run, paragraphs))
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    return file.getvalue()


def xlsx(*rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()
