"""Small real files that hold some text, so that a scenario needs no binary file beside it."""

import io
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

# Where on the page, in points from its top left, and the words there.
Piece = tuple[int, int, str]
_WIDTH, _LEAST_HEIGHT, _MARGIN, _LINE = 600, 340, 30, 18


def made_up(name: str, text: str) -> bytes:
    """A PDF or a picture if the name ends as one, and otherwise the text itself."""
    pieces = [(_MARGIN, _MARGIN + _LINE * number, line) for number, line in enumerate(text.splitlines())]
    match PurePath(name).suffix.lower():
        case ".pdf":
            return pdf_of(pieces)
        case ".png":
            return _picture_of(pieces, "PNG")
        case ".jpg" | ".jpeg":
            return _picture_of(pieces, "JPEG")
    return text.encode()


def pdf_of(*pages: Sequence[Piece]) -> bytes:
    """Text alone. The font is named and not embedded, which keeps this quick."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, NameObject

    glyphs = {"Type": "Font", "Subtype": "CIDFontType0", "BaseFont": "STSong-Light", "DW": 1000, "W": [1, 255, 500]}
    font = glyphs | {"Subtype": "Type0", "Encoding": "UniGB-UTF16-H", "DescendantFonts": [glyphs]}
    writer, file = PdfWriter(), io.BytesIO()
    for pieces in pages:
        height = _height(pieces)
        page, stream = writer.add_blank_page(_WIDTH, height), ContentStream(None, None)
        shown = (f"BT /F 10 Tf {x} {height - y} Td <{words.encode('utf-16-be').hex()}> Tj ET" for x, y, words in pieces)
        stream.set_data("\n".join(shown).encode())
        page[NameObject("/Resources")] = _pdf_object({"Font": {"F": font}})
        page.replace_contents(stream)
    writer.write(file)
    return file.getvalue()


def _pdf_object(value: object) -> Any:
    from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject

    match value:
        case dict():
            return DictionaryObject({NameObject(f"/{key}"): _pdf_object(item) for key, item in value.items()})
        case list():
            return ArrayObject(map(_pdf_object, value))
        case int():
            return NumberObject(value)
    return NameObject(f"/{value}")


def _picture_of(pieces: Sequence[Piece], image_format: str) -> bytes:
    from PIL import Image, ImageDraw

    picture, file = Image.new("RGB", (_WIDTH, _height(pieces)), "white"), io.BytesIO()
    for x, y, words in pieces:
        ImageDraw.Draw(picture).text((x, y), words, fill="black", font_size=14)
    picture.save(file, image_format)
    return file.getvalue()


def _height(pieces: Sequence[Piece]) -> int:
    return max([_LEAST_HEIGHT, *(y for _, y, _ in pieces)])
