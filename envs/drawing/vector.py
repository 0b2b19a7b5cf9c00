"""Write a panel as SVG."""

from html import escape

from .scene import BASELINE, Label, Panel, Shape, printable

_FONTS = "Aileron,Helvetica,Arial,'Liberation Sans',sans-serif"


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _attributes(**values: float | str) -> str:
    pairs = ((name, value if isinstance(value, str) else _number(value)) for name, value in values.items())
    return " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in pairs)


def _label(label: Label) -> str:
    x, y = label.point
    style = _attributes(x=x, y=y + BASELINE * label.size, font_size=label.size, fill=label.fill)
    weight = ' font-weight="700"' if label.bold else ""
    text = escape(printable(label.text))
    return f'<text {style} text-anchor="{label.anchor}"{weight}>{text}</text>'


def _shape(shape: Shape) -> str:
    paint = _attributes(fill=shape.fill or "none")
    if shape.stroke:
        paint += " " + _attributes(stroke=shape.stroke, stroke_width=shape.weight)
    if shape.kind in ("polygon", "line"):
        points = " ".join(f"{_number(x)},{_number(y)}" for x, y in shape.points)
        return f'<{"polyline" if shape.kind == "line" else "polygon"} points="{points}" {paint}/>'
    (left, top), (right, bottom) = shape.points
    width, height = right - left, bottom - top
    if shape.kind == "box":
        return f"<rect {_attributes(x=left, y=top, width=width, height=height, rx=shape.radius)} {paint}/>"
    place = _attributes(cx=left + width / 2, cy=top + height / 2, rx=width / 2, ry=height / 2)
    return f"<ellipse {place} {paint}/>"


def to_svg(panel: Panel, scale: float = 1) -> str:
    head = _attributes(
        xmlns="http://www.w3.org/2000/svg",
        width=panel.width * scale,
        height=panel.height * scale,
        viewBox=f"0 0 {_number(panel.width)} {_number(panel.height)}",
        font_family=_FONTS,
        stroke_linecap="round",
        stroke_linejoin="round",
    )
    body = "".join(_label(shape) if isinstance(shape, Label) else _shape(shape) for shape in panel.shapes)
    return f"<svg {head}>{body}</svg>"
