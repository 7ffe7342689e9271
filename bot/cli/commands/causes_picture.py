"""The causal graph as a picture: a column each for root causes, intermediate ones, symptoms and impacts."""

from itertools import pairwise
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

_HEADINGS = ("Root cause", "Through", "Symptom", "Impact")
_FILLS = ("#dbeafe", "#fef3c7", "#fee2e2", "#e5e7eb")
_ROW_INCHES = 0.36


def draw(chains: list[tuple[str, ...]], out: Path) -> None:
    placed = [
        [(0, cause), *((1, name) for name in via), (2, symptom), (3, impact)] for cause, *via, symptom, impact in chains
    ]
    edges = {edge for chain in placed for edge in pairwise(chain)}
    columns = [sorted({node for chain in placed for node in chain if node[0] == at}) for at in range(len(_HEADINGS))]
    heights = _heights(columns, edges)
    figure = Figure(figsize=(13, max(3, _ROW_INCHES * max(map(len, columns)) + 1)), dpi=110, layout="constrained")
    axes = figure.add_subplot(xlim=(-0.3, 3.3), ylim=(1.02, -0.06))
    axes.set_axis_off()
    for start, end in edges:
        arrow = {"arrowstyle": "-|>", "color": "#64748b", "alpha": 0.55, "linewidth": 0.7}
        axes.annotate("", (end[0] - 0.2, heights[end]), (start[0] + 0.2, heights[start]), arrowprops=arrow)
    for at, column in enumerate(columns):
        axes.text(at, -0.04, _HEADINGS[at] if column else "", ha="center", weight="bold")
        for node in column:
            box = {"boxstyle": "round,pad=0.3", "facecolor": _FILLS[at], "edgecolor": "#94a3b8"}
            axes.text(at, heights[node], node[1], ha="center", va="center", size=9, bbox=box, parse_math=False)
    figure.savefig(out)


def _heights(
    columns: list[list[tuple[int, str]]], edges: set[tuple[tuple[int, str], tuple[int, str]]]
) -> dict[tuple[int, str], float]:
    """Each node moves towards its neighbours, a few times over, which undoes most crossings."""
    heights = {node: (at + 0.5) / len(column) for column in columns for at, node in enumerate(column)}
    near = {node: [other for edge in edges if node in edge for other in edge if other != node] for node in heights}
    for column in columns * 12:
        column.sort(key=lambda node: mean(heights[other] for other in near[node]))
        heights |= {node: (at + 0.5) / len(column) for at, node in enumerate(column)}
    return heights
