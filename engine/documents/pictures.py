"""The text in a photo or a scan, with the `ocr` extra."""

import cmath
import functools
import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 52_000_000
_LONGEST_SIDE = 1600
_LEAST_CONFIDENCE = 0.8


@dataclass(frozen=True)
class _Box:
    """Points are complex numbers, so that turning one is a division."""

    text: str
    middle: complex
    along: complex
    height: float


def ocr_is_installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("rapidocr", "onnxruntime"))


def is_picture(content: bytes) -> bool:
    return content.startswith((b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"))


def text_in(picture: "Image") -> str:
    from PIL import Image, ImageOps

    if picture.width * picture.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    # A thin strip would be scaled up enormously.
    paper = Image.new("RGB", [max(side, max(upright.size) // 3) for side in upright.size], "white")
    paper.paste(upright, mask=upright)
    boxes = _boxes(paper)
    # Messengers drop the EXIF that says which way is up.
    if sum(box.height > abs(box.along) for box in boxes) * 2 > len(boxes):
        paper = paper.rotate(90, expand=True)
        boxes = _boxes(paper)
    if sum(box.text == "?" for box in boxes) * 2 > len(boxes):
        boxes = _boxes(paper.rotate(180))
    return _in_rows(boxes)


@functools.cache
def _engine() -> Any:
    import rapidocr

    # Given a path, it never downloads a model. These come in its wheel.
    models = Path(rapidocr.__file__).parent / "models"
    paths = {f"{step}.model_path": str(max(models.glob(f"*_{step.lower()}_*.onnx"))) for step in ("Det", "Rec")}
    settings = {"Global.use_cls": False, "Global.text_score": 0, "EngineConfig.onnxruntime.intra_op_num_threads": 2}
    return rapidocr.RapidOCR(params=paths | settings)


def _boxes(picture: "Image") -> list[_Box]:
    found = _engine()(picture)
    if not getattr(found, "txts", None):
        return []
    boxes = []
    for points, text, score in zip(found.boxes, found.txts, found.scores, strict=True):
        corners = [complex(x, y) for x, y in points]
        along, height = corners[1] - corners[0], abs(corners[3] - corners[0])
        boxes.append(_Box(text if score >= _LEAST_CONFIDENCE else "?", sum(corners) / 4, along, height))
    return boxes


def _in_rows(boxes: list[_Box]) -> str:
    """The tilt is taken out first, or a label would meet the amount of the row below."""
    tilt = cmath.rect(1, cmath.phase(sum(box.along * abs(box.along) for box in boxes)))
    rows: list[list[_Box]] = []
    for box in sorted(boxes, key=lambda box: (box.middle / tilt).imag):
        if rows and ((box.middle - rows[-1][0].middle) / tilt).imag < min(box.height, rows[-1][0].height) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    return "\n".join(
        "  ".join(box.text for box in sorted(row, key=lambda box: (box.middle / tilt).real)) for row in rows
    )
