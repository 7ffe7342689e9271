"""The text of an OFD file (GB/T 33190), which is a zip of XML."""

import io
import posixpath
import zipfile
from typing import NamedTuple
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

# A zip can unpack to a thousand times its size.
MAX_PART_BYTES = 5_000_000
_SAME_ROW_MILLIMETRES = 2


class _Piece(NamedTuple):
    x: float
    y: float
    text: str


def is_ofd(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04") and b"OFD.xml" in content


def ofd_texts(content: bytes, max_pages: int) -> list[list[str]]:
    """The pages in rows as they are seen, and in the order drawn. Neither, if there are too many."""
    pages: list[list[_Piece]] = []
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        for root in _part(package, "OFD.xml").iterfind(".//{*}DocRoot"):
            path = _resolved("OFD.xml", root.text or "")
            document = _part(package, path)
            for page in document.iterfind(".//{*}Pages/{*}Page"):
                if len(pages) == max_pages:
                    return []
                pages.append(_page(package, path, document, page))
    drawn = ["\n".join(piece.text for piece in pieces) for pieces in pages]
    return [[_in_rows(pieces) for pieces in pages], drawn]


def _part(package: zipfile.ZipFile, path: str) -> Element:
    with package.open(path) as part:
        # Cut short, it is no longer XML, and the parser refuses it.
        element: Element = fromstring(part.read(MAX_PART_BYTES))
    return element


def _resolved(referrer: str, location: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(referrer), location.strip())).lstrip("/")


def _page(package: zipfile.ZipFile, path: str, document: Element, page: Element) -> list[_Piece]:
    """An invoice's labels are usually in a template, and only its values in the page itself."""
    content = _part(package, _resolved(path, page.attrib["BaseLoc"]))
    used = {template.get("TemplateID") for template in content.iterfind("{*}Template")}
    templates = [
        _part(package, _resolved(path, template.attrib["BaseLoc"]))
        for template in document.iterfind(".//{*}TemplatePage")
        if template.get("ID") in used
    ]
    return [piece for part in (*templates, content) for piece in _pieces(part)]


def _pieces(part: Element) -> list[_Piece]:
    pieces = []
    for block in part.iterfind(".//{*}TextObject"):
        codes = block.findall("{*}TextCode")
        left, top, _, height = map(float, block.attrib["Boundary"].split())
        pieces.append(_Piece(left, top + height / 2, "".join(code.text or "" for code in codes)))
    return pieces


def _in_rows(pieces: list[_Piece]) -> str:
    rows: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.y):
        if rows and piece.y - rows[-1][0].y < _SAME_ROW_MILLIMETRES:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return "\n".join("  ".join(piece.text for piece in sorted(row)) for row in rows)
