"""A picture as wide as a phone, drawn with the bundled font."""

from io import BytesIO
from pathlib import Path
from threading import Lock

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, get_font
from matplotlib.patches import Polygon
from matplotlib.textpath import text_to_path

from jobs.reports.formats import clip

FONT = Path(__file__).parent / "fonts" / "NotoSansCJKsc-subset.otf"

# In points, which a phone shows at about their size. The image has three pixels to a point.
WIDTH, MARGIN = 360, 18
RIGHT = WIDTH - MARGIN
_DPI = 72 * 3
INK, MUTED, WARNING = "#1b2430", "#5d6878", "#9a6200"
POSITIVE, EARLIER, NEGATIVE, OTHERS, TRACK = "#2f6fde", "#a9c4f2", "#d1503a", "#a3adbb", "#eef1f6"

# matplotlib shares its fonts and text caches between figures.
DRAWING = Lock()


class Canvas:
    """Measured in points from the top left."""

    def __init__(self, height: float) -> None:
        self._height = height
        self._figure = Figure(figsize=(WIDTH / 72, height / 72), dpi=_DPI, facecolor="white")
        self._glyphs = get_font(FONT).get_charmap()

    def write(self, text: str, baseline: float, size: float, colour: str, room: float = RIGHT - MARGIN) -> None:
        # No line holds more, and measuring a long text is slow.
        length = min(len(text), 80)
        drawable = "".join(character if ord(character) in self._glyphs else "□" for character in text)
        while length > 3 and width_of(clip(drawable, length), size) > room:
            length -= 2
        self._place(clip(drawable, length), MARGIN, baseline, size, colour)

    def write_at_right(self, text: str, baseline: float, size: float, colour: str) -> None:
        self._place(text, RIGHT - width_of(text, size), baseline, size, colour)

    def write_around(self, text: str, middle: float, baseline: float, size: float, colour: str) -> None:
        width = width_of(text, size)
        self._place(text, min(max(middle - width / 2, MARGIN), RIGHT - width), baseline, size, colour)

    def fill(self, left: float, right: float, top: float, height: float, colour: str, slant: float = 0) -> None:
        corners = [(left + slant, top), (right + slant, top), (right, top + height), (left, top + height)]
        shape = Polygon([self._point(*corner) for corner in corners], facecolor=colour, linewidth=0)
        self._figure.add_artist(shape)

    def png(self) -> bytes:
        output = BytesIO()
        FigureCanvasAgg(self._figure).print_png(output)  # type: ignore[no-untyped-call]
        return output.getvalue()

    def _place(self, text: str, left: float, baseline: float, size: float, colour: str) -> None:
        x, y = self._point(left, baseline)
        self._figure.text(x, y, text, fontproperties=_font(size), color=colour, parse_math=False, usetex=False)

    def _point(self, x: float, y: float) -> tuple[float, float]:
        return x / WIDTH, 1 - y / self._height


def _font(size: float) -> FontProperties:
    return FontProperties(fname=FONT, size=size)


def width_of(text: str, size: float) -> float:
    return text_to_path.get_text_width_height_descent(text, _font(size), ismath=False)[0]
