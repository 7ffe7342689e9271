"""Where the boxes and arrows of a graph go."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from statistics import mean

from config.text import Text

Edge = tuple[str, str]
_MARGIN = 2


@dataclass
class Box:
    key: str
    label: Text
    note: Text | None = None
    # Its class in the stylesheet.
    look: str = ""
    is_manual: bool = False
    x: float = 0
    y: float = 0


@dataclass(frozen=True)
class Picture:
    boxes: Sequence[Box]
    # As SVG paths.
    arrows: list[str]
    box: tuple[int, int]
    width: float
    height: float
    # The middle of each arrow, by its two boxes.
    middles: Mapping[Edge, tuple[float, float]] = field(default_factory=dict)


def top_down(
    boxes: Sequence[Box], after: Mapping[str, Collection[str]], size: tuple[int, int], gap: int = 28
) -> Picture:
    """An arrow that others imply is left out."""
    before: dict[str, set[str]] = {}
    levels: dict[str, int] = {}
    for key in TopologicalSorter(after).static_order():
        before[key] = {earlier for first in after[key] for earlier in (first, *before[first])}
        levels[key] = max((levels[first] + 1 for first in after[key]), default=0)
    edges = []
    for key, firsts in after.items():
        implied = {earlier for first in firsts for earlier in before[first]}
        edges += [(first, key) for first in firsts if first not in implied]
    width, height = size
    places, rows, most = _places(boxes, edges, levels)
    for box in boxes:
        box.x, box.y = _MARGIN + places[box.key] * (width + 12), _MARGIN + levels[box.key] * (height + gap)
    at, arrows, middles = {box.key: box for box in boxes}, [], {}
    for source, target in edges:
        start, end = at[source], at[target]
        x, y, to_x, to_y = start.x + width / 2, start.y + height, end.x + width / 2, end.y
        arrows.append(f"M{x} {y}V{to_y - gap}C{x} {to_y - gap * 0.4:g} {to_x} {to_y - gap * 0.7:g} {to_x} {to_y}")
        middles[source, target] = (x + to_x) / 2, to_y - gap * 0.55
    whole = most * (width + 12) - 12 + 2 * _MARGIN, rows * (height + gap) - gap + 2 * _MARGIN
    return Picture(boxes, arrows, size, *whole, middles)


def left_to_right(
    boxes: Sequence[Box], edges: Collection[Edge], levels: Mapping[str, int], size: tuple[int, int]
) -> Picture:
    width, height = size
    places, columns, most = _places(boxes, edges, levels)
    for box in boxes:
        box.x, box.y = _MARGIN + levels[box.key] * (width + 110), _MARGIN + places[box.key] * (height + 8)
    at, arrows = {box.key: box for box in boxes}, []
    for source, target in edges:
        start, end = at[source], at[target]
        x, y, to_x, to_y = start.x + width, start.y + height / 2, end.x, end.y + height / 2
        arrows.append(f"M{x} {y}C{x + 60} {y} {to_x - 60} {to_y} {to_x} {to_y}")
    return Picture(boxes, arrows, size, columns * (width + 110) - 110 + 2 * _MARGIN, most * (height + 8) + 2 * _MARGIN)


def _places(
    boxes: Sequence[Box], edges: Collection[Edge], levels: Mapping[str, int]
) -> tuple[dict[str, float], int, int]:
    """Each box's place in its layer, near its neighbours; how many layers there are; and the size of the largest."""
    layers = [[box.key for box in boxes if levels[box.key] == at] for at in range(max(levels.values(), default=0) + 1)]
    most = max(map(len, layers))
    near = {box.key: [other for edge in edges if box.key in edge for other in edge] or [box.key] for box in boxes}
    places: dict[str, float] = dict.fromkeys(near, 0)
    for layer in layers * 6:
        layer.sort(key=lambda key: mean(places[other] for other in near[key]))
        places |= {key: (at + 0.5) * most / len(layer) - 0.5 for at, key in enumerate(layer)}
    return places, len(layers), most
