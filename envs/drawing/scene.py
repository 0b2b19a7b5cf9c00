"""A picture as a list of flat shapes, which the SVG and the Pillow backends both follow.

x grows to the right and y downward. Angles are degrees, clockwise from the top. Colours are `#rrggbb`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]
Anchor: TypeAlias = Literal["start", "middle", "end"]

BASELINE = 0.35  # below a label's point, in ems
_ARC_STEP = 12  # degrees between the points of a small curve


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Shape(NamedTuple):
    kind: Literal["box", "oval", "polygon", "line"]
    points: tuple[Point, ...]  # two opposite corners, for a box or an oval
    fill: str | None
    stroke: str | None
    weight: float  # of the stroke
    radius: float = 0  # of a box's corners


class Label(NamedTuple):
    point: Point  # halfway up the capitals
    text: str
    size: float
    fill: str
    anchor: Anchor
    bold: bool


@dataclass
class Panel:
    """A part of a picture. The browser table lays panels out by `role`; a frame pastes them together."""

    width: float
    height: float
    role: str = ""
    seat: int | None = None  # whose pieces it shows
    shapes: list[Shape | Label] = field(default_factory=list)
    spots: dict[str, Area] = field(default_factory=dict)  # where each piece that a move can name lies

    @property
    def pen(self) -> "Pen":
        return Pen(self)


@dataclass(frozen=True)
class Pen:
    """Draws on a panel, from its own origin and at its own scale."""

    panel: Panel
    x: float = 0
    y: float = 0
    scale: float = 1

    def at(self, x: float, y: float, scale: float = 1) -> "Pen":
        x, y = self._point((x, y))
        return replace(self, x=x, y=y, scale=self.scale * scale)

    def _point(self, point: Point) -> Point:
        return self.x + point[0] * self.scale, self.y + point[1] * self.scale

    def _add(self, shape: Shape | Label) -> None:
        if isinstance(shape, Label):
            shape = shape._replace(point=self._point(shape.point), size=shape.size * self.scale)
        else:
            points = tuple(map(self._point, shape.points))
            shape = shape._replace(
                points=points, weight=shape.weight * self.scale, radius=shape.radius * self.scale
            )
        self.panel.shapes.append(shape)

    def box(
        self,
        area: tuple[float, float, float, float],
        fill: str | None,
        radius: float = 0,
        stroke: str | None = None,
        weight: float = 1,
    ) -> None:
        x, y, width, height = area
        radius = min(radius, width / 2, height / 2)
        self._add(Shape("box", ((x, y), (x + width, y + height)), fill, stroke, weight, radius))

    def oval(
        self, centre: Point, radii: Point, fill: str | None, stroke: str | None = None, weight: float = 1
    ) -> None:
        (x, y), (across, down) = centre, radii
        self._add(Shape("oval", ((x - across, y - down), (x + across, y + down)), fill, stroke, weight))

    def circle(
        self, centre: Point, radius: float, fill: str | None, stroke: str | None = None, weight: float = 1
    ) -> None:
        self.oval(centre, (radius, radius), fill, stroke, weight)

    def polygon(
        self, points: Iterable[Point], fill: str | None, stroke: str | None = None, weight: float = 1
    ) -> None:
        self._add(Shape("polygon", tuple(points), fill, stroke, weight))

    def line(self, points: Iterable[Point], stroke: str, weight: float = 1) -> None:
        self._add(Shape("line", tuple(points), None, stroke, weight))

    def text(
        self, point: Point, text: object, size: float, fill: str, anchor: Anchor = "start", bold: bool = False
    ) -> None:
        self._add(Label(point, str(text), size, fill, anchor, bold))

    def spot(self, target: str, area: tuple[float, float, float, float]) -> None:
        x, y, width, height = area
        self.panel.spots[target] = Area(*self._point((x, y)), width * self.scale, height * self.scale)

    def paste(self, panel: Panel, area: Area, most: float = math.inf) -> None:
        """Draw another panel in the middle of `area`, as large as fits, but at most `most` times its size."""
        scale = min(area.width / panel.width, area.height / panel.height, most)
        x = area.x + (area.width - panel.width * scale) / 2
        pen = self.at(x, area.y + (area.height - panel.height * scale) / 2, scale)
        for shape in panel.shapes:
            pen._add(shape)


def polar(radius: float, angle: float, centre: Point = (0, 0)) -> Point:
    turn = math.radians(angle)
    return centre[0] + radius * math.sin(turn), centre[1] - radius * math.cos(turn)


def arc(centre: Point, radius: float, start: float, stop: float, step: float = _ARC_STEP) -> list[Point]:
    steps = max(math.ceil(abs(stop - start) / step), 1)
    return [polar(radius, start + (stop - start) * i / steps, centre) for i in range(steps + 1)]


def curve(start: Point, pull: Point, stop: Point, steps: int = 8) -> list[Point]:
    """A quadratic Bezier curve, drawn toward `pull`."""

    def along(axis: int, t: float) -> float:
        return (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * pull[axis] + t**2 * stop[axis]

    return [(along(0, i / steps), along(1, i / steps)) for i in range(steps + 1)]


def mirrored(half: list[Point]) -> list[Point]:
    """The outline of a figure that is symmetric about x = 0, from its right half."""
    return half + [(-x, y) for x, y in reversed(half)]


def mix(colour: str, other: str, share: float) -> str:
    """`colour`, moved `share` of the way to `other`."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def shortened(name: str, length: int) -> str:
    """Cut in the middle, since agents' names often differ only at the end, as in `mcts:simulations=800`."""
    start = (length - 3) // 2
    return name if len(name) <= length else f"{name[:start]}...{name[start + 3 - length :]}"


def printable(text: str) -> str:
    """Names come from files, and must not be able to spoil a document or steer a terminal."""
    return "".join(filter(str.isprintable, text))
