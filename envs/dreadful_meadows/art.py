"""The pieces of Dreadful Meadows, each drawn about its centre. Every kind has a shape as well as a colour."""

from collections.abc import Callable

from ..drawing.scene import Pen, arc, curve, mirrored, mix, polar
from .public import Patch
from .state import GUMMY, PHANTOM, PUMPKIN, TREACLE, TREE

NIGHT, PLATE, LINE, INK = "#191428", "#272040", "#41375f", "#1c1428"
CREAM, FAINT, GOLD, WHITE, ALARM = "#fbf1dc", "#b0a5cb", "#ffd35c", "#ffffff", "#ff7d74"
STEEL, LEAF_GREEN = "#cdd3de", "#58b558"
COLOURS = {GUMMY: "#7fdc55", PHANTOM: "#6cc4ff", TREACLE: "#ff6f87", PUMPKIN: "#ffa030", TREE: "#c08cff"}
TILE = 64


def soil(kind: int) -> str:
    return mix(COLOURS[kind], NIGHT, 0.52)


def _eyes(pen: Pen, y: float, apart: float, size: float, colour: str = INK) -> None:
    for side in (-1, 1):
        pen.oval((side * apart, y), (size, size * 1.3), colour)


def _gumdrop(pen: Pen, fill: str, edge: str | None) -> None:
    half = [*curve((0, -8.5), (7, -8.5), (8, 1)), *curve((8, 1), (11.5, 8.5), (5, 8.5), 5)]
    pen.polygon(mirrored(half), fill, edge)
    if edge:
        pen.circle((0, -0.5), 3.9, WHITE, edge, 0.7)
        pen.circle((0.5, -0.3), 1.8, edge)


def _ghost(pen: Pen, fill: str, edge: str | None) -> None:
    pen.polygon(mirrored([*arc((0, -2), 7.8, 0, 90), (8.4, 9.5), (4.2, 6), (0, 9.5)]), fill, edge)
    if edge:
        _eyes(pen, -2.2, 3, 1.4)
        pen.oval((0, 2.4), (1.1, 1.5), edge)


def _tooth(pen: Pen, fill: str, edge: str | None) -> None:
    crown = [*curve((0, -7), (9.5, -12.5), (8.8, -2)), *curve((8.8, -2), (7.6, 6), (4.6, 10), 5)]
    pen.polygon(mirrored([*crown, *curve((4.6, 10), (2.6, 1.5), (0, 1.5), 5)]), fill, edge)
    if edge:
        pen.line(curve((-6, -1.5), (-6.6, -6.5), (-3, -5.4), 4), WHITE, 1.4)


def _pumpkin(pen: Pen, fill: str, edge: str | None) -> None:
    pen.polygon([(-1.6, -5), (-0.6, -10), (3, -9.2), (1.6, -5)], LEAF_GREEN if edge else fill, edge, 0.8)
    pen.oval((0, 1.5), (10, 7.8), fill, edge)
    if edge:
        pen.oval((0, 1.5), (4.6, 7.4), mix(fill, WHITE, 0.2), mix(fill, edge, 0.5), 0.8)


def _tree(pen: Pen, fill: str, edge: str | None) -> None:
    half: list[tuple[float, float]] = [(0, -11), (6, -3), (3.2, -3), (9.4, 6), (1.9, 6), (1.9, 10)]
    pen.polygon(mirrored(half), fill, edge)
    for x, y in ((0, -5), (-2.8, 2.6), (2.6, 1)) if edge else ():
        pen.circle((x, y), 1.2, WHITE)


_GLYPHS: dict[int, Callable[[Pen, str, str | None], None]] = {
    GUMMY: _gumdrop,
    PHANTOM: _ghost,
    TREACLE: _tooth,
    PUMPKIN: _pumpkin,
    TREE: _tree,
}


def candy(pen: Pen, kind: int) -> None:
    """20 across."""
    _GLYPHS[kind](pen, COLOURS[kind], INK)


def emblem(pen: Pen, kind: int, colour: str) -> None:
    """A kind's flat outline, which stands for the Patch rather than for its Candy."""
    _GLYPHS[kind](pen, colour, None)


def sprite(pen: Pen) -> None:
    """A winged sugar cube, 26 across."""
    for side in (-1, 1):
        wing = [*curve((side * 5, 0), (side * 7, -11), (side * 14, -9), 5)]
        pen.polygon(wing + curve((side * 14, -9), (side * 14, 2), (side * 5, 3), 5), GOLD, INK, 0.8)
        pen.line([(side * 3, 7), (side * 3.4, 9.6)], INK, 1.6)
    pen.box((-7.5, -7, 15, 14.5), WHITE, 3.6, INK)
    _eyes(pen, -1, 3, 1.15)
    pen.line(curve((-2, 2.6), (0, 5), (2, 2.6), 4), INK, 0.9)


def harvester(pen: Pen) -> None:
    """A one-eyed reaping machine, 26 across."""
    pen.box((4, -12, 4, 8), mix(STEEL, INK, 0.35), 0.8, INK, 0.8)
    pen.box((-7, -6.5, 18, 12), STEEL, 3, INK)
    pen.circle((3, -1.6), 2.9, GOLD, INK, 0.8)
    pen.circle((2.4, -1.6), 1.1, INK)
    pen.box((-3, 4, 15.5, 6), INK, 3)
    for x in (0.3, 4.8, 9.3):
        pen.circle((x, 7), 1.5, STEEL)
    blades = [polar(7.6 if tooth % 2 else 4.8, tooth * 22.5, (-7, 3)) for tooth in range(16)]
    pen.polygon(blades, WHITE, INK, 0.8)
    pen.circle((-7, 3), 1.7, INK)


def tile(pen: Pen, patch: Patch) -> None:
    """A Patch with whatever stands on it, `TILE` across."""
    colour, ground = COLOURS[patch.kind], soil(patch.kind)
    pen.box((-30, -30, 60, 60), ground, 9, mix(colour, ground, 0.35), 1.5)
    for y in (-4, 8, 20):
        furrow = curve((-23, y), (-11, y - 5), (0, y), 4) + curve((0, y), (11, y + 5), (23, y), 4)
        pen.line(furrow, mix(ground, NIGHT, 0.2), 2.4)
    pen.text((-25, -19.5), f"${patch.kind}", 13, mix(colour, WHITE, 0.65), bold=True)
    emblem(pen.at(19.5, -19.5, 0.62), patch.kind, mix(colour, WHITE, 0.15))
    worker = patch.harvester or patch.sprites > 0
    stand = pen.at(-7, 3, 0.8) if worker and patch.candy else pen.at(0, 6)
    if patch.harvester:
        harvester(stand.at(1, 1, 1.7))
    for number in range(patch.sprites):
        shift = number - (patch.sprites - 1) / 2
        sprite(stand.at(shift * 14, shift * 6, 1.8 - 0.3 * (patch.sprites - 1)))
    if patch.candy:
        piece = pen.at(15, 15, 0.68) if worker else pen.at(0, 6)
        piece.circle((0, 0), 19.5, CREAM, INK)
        candy(piece.at(0, 0, 1.42), patch.kind)
        if patch.candy > 1:
            pen.circle((21, 21), 9, INK, CREAM)
            pen.text((21, 21), patch.candy, 13, CREAM, "middle", bold=True)


def bag(pen: Pen) -> None:
    half = [(0.0, -9.0), (5.0, -10.0), (2.6, -5.0), *curve((2.6, -5), (14, 9.5), (0, 9.5))]
    pen.polygon(mirrored(half), "#c99a62", INK)
    pen.line([(-3.6, -5), (3.6, -5)], INK, 1.8)


def pile(pen: Pen) -> None:
    for shift in (2.5, 0):
        pen.box((-8 + shift, -10 + shift, 14, 18), CREAM, 2.4, INK)
    pen.polygon([(-2.4, -6), (0.4, -6), (0.4, -2), (3.4, 4), (-5.4, 4), (-2.4, -2)], COLOURS[TREE], INK, 0.7)


def _jack(pen: Pen) -> None:
    _pumpkin(pen.at(0, -1, 1.75), COLOURS[PUMPKIN], INK)
    for side in (-1, 1):
        pen.polygon([(side * 3, 0), (side * 11, 0), (side * 8, -6)], INK)
    pen.polygon(mirrored([(0, 6.5), (3, 4.5), (6, 6.5), (11, 3.5), (6, 11), (0, 10)]), INK)


def _nina(pen: Pen) -> None:
    pen.polygon(mirrored([(0, 8), (19, 2), (11, 18), (0, 20)]), "#c4304f", INK)
    pen.circle((0, -14), 6, INK, FAINT, 0.6)
    pen.oval((0, -1), (14, 13), INK, FAINT, 0.6)
    pen.polygon(mirrored([(0, -4), *curve((6, -9), (15, 2), (6, 12)), (0, 15)]), "#f3dfe8")
    _eyes(pen, 1, 4.6, 1.5)
    pen.line(curve((-4.5, 7), (0, 9.5), (4.5, 7), 4), "#c4304f", 1.5)
    for side in (-1, 1):
        pen.polygon([(side * 1.6, 8.6), (side * 4, 7.8), (side * 3, 12)], WHITE, INK, 0.4)


def _igor(pen: Pen) -> None:
    pen.box((-17, 6, 34, 4.5), STEEL, 1.5, INK, 0.8)
    pen.box((-13, -12, 26, 30), "#9fcf9a", 8, INK)
    pen.polygon([*arc((0, -7), 14, -90, 90)], "#e0a33a", INK)
    pen.box((-17, -9, 34, 4), "#e0a33a", 2, INK)
    pen.circle((-5.5, 2), 5.6, CREAM, "#7a4f1c", 2)
    pen.circle((6.3, 2), 3.8, CREAM, "#7a4f1c", 2)
    _eyes(pen, 2, 5.8, 1.4)
    pen.line([(-6, 12.5), (6, 11.5)], INK, 1.2)
    for x in (-3.5, 0, 3.5):
        pen.line([(x, 10.2), (x, 13.8)], INK, 0.8)


def _luna(pen: Pen) -> None:
    pen.polygon(arc((0, 0), 17, 20, -250) + arc((7.5, -5.7), 13.5, 142, 351), "#e6eeff", INK)
    pen.line(curve((-12.5, 0), (-10.5, 3), (-7.6, 1), 4), INK, 1.2)
    pen.line(curve((-7, 9), (-3, 12.5), (0, 10.5), 4), INK, 1.2)
    pen.polygon([polar(2.4 if ray % 2 else 6.5, ray * 45, (8, -5)) for ray in range(8)], GOLD)


def _leaf(pen: Pen) -> None:
    pen.line([(0, 14), (1.5, 20)], "#a5722c", 2.4)
    pen.polygon(mirrored([*curve((0, -20), (25, 6), (6, 14), 10), (0, 15.5)]), LEAF_GREEN, INK)
    pen.line([(0, -15), (0, -4)], mix(LEAF_GREEN, INK, 0.45), 1.2)
    _eyes(pen, 1, 5.2, 1.7)
    pen.line(curve((-4, 7), (0, 11), (4, 7), 4), INK, 1.3)


def _plain(pen: Pen) -> None:
    pen.circle((0, 0), 16, mix(CREAM, LINE, 0.3), INK)
    _eyes(pen, -2, 5.2, 1.7)
    pen.line([(-4, 7), (4, 7)], INK, 1.3)


_FACES = {"jack": _jack, "nina": _nina, "igor": _igor, "luna": _luna, "leaf": _leaf, "plain": _plain}


def portrait(pen: Pen, confectioner: str, sour: bool = False) -> None:
    """50 across."""
    pen.circle((0, 0), 25, "#4c5a1e" if sour else LINE, "#c8e63c" if sour else GOLD, 1.5)
    _FACES[confectioner](pen)


def landscape(pen: Pen, width: float, height: float) -> None:
    """A dim moonlit backdrop, drawn from its top left corner."""
    for star in range(28):  # the strides are irrational, so the stars form no rows
        place = 20 + width * 0.6 * (star * 0.7549 % 1), 16 + height * 0.62 * (star * 0.5698 % 1)
        pen.circle(place, 1 + star % 3 * 0.4, mix(PLATE, CREAM, 0.16 + star % 4 * 0.06))
    pen.circle((78, 74), 36, mix(PLATE, CREAM, 0.75))
    pen.circle((94, 64), 32, PLATE)
    for rise, shade, lean in ((104, 0.3, 0.3), (58, 0.62, 0.72)):
        colour, base = mix(PLATE, NIGHT, shade), height - rise
        ridge = curve((0, base + 40 * lean), (width * lean, base - 70), (width, base + 40 * (1 - lean)), 40)
        pen.polygon([(0, height), *ridge, (width, height)], colour)
        for step in (1, 3, 34, 37, 39) if lean < 0.5 else (5, 7, 31):
            size = 1.6 + step % 3 * 0.45
            emblem(pen.at(ridge[step][0], ridge[step][1] - 8.5 * size, size), TREE, colour)


def medal(pen: Pen, award: str) -> None:
    """40 across."""
    metal = {"bronze": "#d68d52", "silver": STEEL, "gold": GOLD}[award]
    for side in (-1, 1):
        pen.polygon([(0, 0), (side * 11, 2), (side * 16, 26), (side * 9, 23), (side * 4, 29)], ALARM, INK)
    pen.polygon([polar(18 if tooth % 2 else 20.5, tooth * 11.25) for tooth in range(32)], metal, INK)
    pen.circle((0, 0), 13.5, mix(metal, WHITE, 0.3), mix(metal, INK, 0.35))
    pen.text((0, 0), award[0].upper(), 18, INK, "middle", bold=True)
