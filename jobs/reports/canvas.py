"""A picture as wide as a phone, drawn with the bundled font."""

from functools import cache
from io import BytesIO
from pathlib import Path
from threading import Lock

from PIL import Image, ImageDraw, ImageFont

from jobs.reports.formats import clip

FONT = Path(__file__).parent / "fonts" / "NotoSansCJKsc-subset.otf"

# In points, which a phone shows at about their size.
WIDTH, MARGIN = 360, 18
RIGHT = WIDTH - MARGIN
_PIXELS_TO_A_POINT = 3
INK, MUTED, WARNING = "#1b2430", "#5d6878", "#9a6200"
POSITIVE, EARLIER, NEGATIVE, OTHERS, TRACK = "#2f6fde", "#a9c4f2", "#d1503a", "#a3adbb", "#eef1f6"

# Pictures share their fonts.
DRAWING = Lock()


class Canvas:
    """Measured in points from the top left."""

    def __init__(self, height: float) -> None:
        self._image = Image.new("RGB", _pixel(WIDTH, height), "white")
        self._pen = ImageDraw.Draw(self._image)

    def write(self, text: str, baseline: float, size: float, colour: str, room: float = RIGHT - MARGIN) -> None:
        # No line holds more, and measuring a long text is slow.
        length = min(len(text), 80)
        while length > 3 and width_of(clip(text, length), size) > room:
            length -= 2
        self._place(clip(text, length), MARGIN, baseline, size, colour)

    def write_at_right(self, text: str, baseline: float, size: float, colour: str) -> None:
        self._place(text, RIGHT - width_of(text, size), baseline, size, colour)

    def write_around(self, text: str, middle: float, baseline: float, size: float, colour: str) -> None:
        width = width_of(text, size)
        self._place(text, min(max(middle - width / 2, MARGIN), RIGHT - width), baseline, size, colour)

    def fill(self, left: float, right: float, top: float, height: float, colour: str, slant: float = 0) -> None:
        (x0, y0), (x1, y1) = _pixel(left, top), _pixel(right, top + height)
        (x0, x1), (y0, y1), lean = sorted((x0, x1)), sorted((y0, y1)), round(slant * _PIXELS_TO_A_POINT)
        if x0 < x1 and y0 < y1:
            self._pen.polygon([(x0 + lean, y0), (x1 - 1 + lean, y0), (x1 - 1, y1 - 1), (x0, y1 - 1)], colour)

    def png(self) -> bytes:
        output = BytesIO()
        self._image.save(output, "PNG", compress_level=3)
        return output.getvalue()

    def _place(self, text: str, left: float, baseline: float, size: float, colour: str) -> None:
        self._pen.text(_pixel(left, baseline), text, colour, _font(size), anchor="ls")


def _pixel(x: float, y: float) -> tuple[int, int]:
    return round(x * _PIXELS_TO_A_POINT), round(y * _PIXELS_TO_A_POINT)


def _font(size: float) -> ImageFont.FreeTypeFont:
    return _font_in_pixels(max(round(size * _PIXELS_TO_A_POINT), 1))


@cache
def _font_in_pixels(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, size, layout_engine=ImageFont.Layout.BASIC)


def width_of(text: str, size: float) -> float:
    return _font(size).getlength(text) / _PIXELS_TO_A_POINT
