"""Paint a panel with Pillow, in the font that Pillow carries, so that nothing depends on the system."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from .scene import BASELINE, Label, Panel, Shape, printable

_OVERSAMPLING = 2  # Pillow has no smooth edges, so paint large and shrink
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
_BOLDNESS = 0.028  # the outline that thickens a letter, in ems
_THIN = 3  # pixels: a thinner line needs no round ends
_GIF_COLOURS = 127  # which leaves one for "unchanged since the last frame"
_PALETTE_SAMPLES = 6


@functools.lru_cache(maxsize=256)
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _label(draw: ImageDraw.ImageDraw, label: Label, scale: float) -> None:
    size, (x, y) = label.size * scale, label.point
    draw.text(
        (x * scale, y * scale + BASELINE * size),
        printable(label.text),
        label.fill,
        _font(max(round(size), 1)),
        _ANCHORS[label.anchor],
        stroke_width=size * _BOLDNESS if label.bold else 0,
    )


def _shape(draw: ImageDraw.ImageDraw, shape: Shape, scale: float) -> None:
    points = [(x * scale, y * scale) for x, y in shape.points]
    weight = max(round(shape.weight * scale), 1) if shape.stroke else 0
    reach = weight / 2
    if shape.kind in ("box", "oval"):
        (left, top), (right, bottom) = points
        # Pillow strokes inside the outline and includes the far edges; SVG strokes astride it.
        left, top = round(left - reach), round(top - reach)
        bounds = left, top, max(round(right + reach) - 1, left), max(round(bottom + reach) - 1, top)
        if shape.kind == "oval":
            draw.ellipse(bounds, shape.fill, shape.stroke, weight)
        else:
            radius = round(shape.radius * scale + reach)
            draw.rounded_rectangle(bounds, radius, shape.fill, shape.stroke, weight)
        return
    if shape.kind == "polygon":
        if shape.fill:
            draw.polygon(points, shape.fill)
        points.append(points[0])
    if shape.stroke:
        draw.line(points, shape.stroke, weight)
        for x, y in points if weight >= _THIN else ():
            draw.ellipse((x - reach + 0.5, y - reach + 0.5, x + reach - 0.5, y + reach - 0.5), shape.stroke)


def to_image(panel: Panel, scale: float = 1) -> Image.Image:
    size = [round(side * scale) * _OVERSAMPLING for side in (panel.width, panel.height)]
    image = Image.new("RGB", (size[0], size[1]))
    draw = ImageDraw.Draw(image)
    for shape in panel.shapes:
        if isinstance(shape, Label):
            _label(draw, shape, scale * _OVERSAMPLING)
        else:
            _shape(draw, shape, scale * _OVERSAMPLING)
    return image.reduce(_OVERSAMPLING)


def _palette(panels: list[Panel], scale: float) -> Image.Image:
    """One palette for a whole animation, so that what stands still costs nothing after the first frame."""
    samples = [to_image(panel, scale) for panel in panels[:: -max(len(panels) // _PALETTE_SAMPLES, 1)]]
    sheet = Image.new("RGB", (samples[0].width, sum(sample.height for sample in samples)))
    for number, sample in enumerate(samples):
        sheet.paste(sample, (0, number * sample.height))
    return sheet.quantize(_GIF_COLOURS, Image.Quantize.FASTOCTREE)


def write_gif(path: Path, panels: list[Panel], milliseconds: Iterable[int], scale: float) -> None:
    palette = _palette(panels, scale)
    frames = (to_image(panel, scale).quantize(palette=palette, dither=Image.Dither.NONE) for panel in panels)
    next(frames).save(path, "GIF", save_all=True, append_images=frames, duration=list(milliseconds), loop=0)
