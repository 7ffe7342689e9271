"""The text of a file's pages."""

import io
from typing import TYPE_CHECKING

from engine.documents.ofd import is_ofd, ofd_texts
from engine.documents.pictures import ocr_is_installed, text_in

if TYPE_CHECKING:
    from pypdf import PageObject

MAX_PAGES = 10
MAX_SCANNED_PAGES = 3
# Fewer than this is a scanner's watermark, and not the page's own text.
_LEAST_CHARACTERS = 40


def is_pdf(content: bytes) -> bool:
    return b"%PDF-" in content[:1024]


def texts_of(content: bytes) -> list[list[str]]:
    """One or two renderings of all the pages, or none if a page cannot be read.

    A PDF gives its text in rows as it is seen, and in the order drawn, which keeps a stamp out of the words under it.
    """
    if is_ofd(content):
        return ofd_texts(content, MAX_PAGES)
    if not is_pdf(content):
        from PIL import Image

        return [[text_in(Image.open(io.BytesIO(content), formats=("JPEG", "PNG")))]]
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(content)).pages
    if len(pages) > MAX_PAGES:
        return []
    drawn = [page.extract_text() for page in pages]
    scans = [at for at, page in enumerate(pages) if len("".join(drawn[at].split())) < _LEAST_CHARACTERS and page.images]
    if scans and (len(scans) > MAX_SCANNED_PAGES or not ocr_is_installed()):
        return []
    seen = [page.extract_text(extraction_mode="layout") if drawn[at] else "" for at, page in enumerate(pages)]
    for at in scans:
        seen[at] = drawn[at] = _scanned(pages[at])
    return [seen, drawn]


def _scanned(page: "PageObject") -> str:
    pictures = [file.image for file in page.images if file.image]
    largest = max(picture.width * picture.height for picture in pictures)
    # A page may hold two photos. A logo is far smaller.
    return "\n".join(text_in(picture) for picture in pictures if picture.width * picture.height * 8 > largest)
