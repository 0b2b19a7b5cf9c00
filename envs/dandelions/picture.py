"""The picture of Dandelions. Each seat has its own shape of die as well as its own colour."""

from collections import Counter

from ..drawing.parts import Names
from ..drawing.scene import Area, Panel, Pen, Point, arc, clipped, curve, mix, polar, shortened
from ..engine.states import States
from .public import Garden, PublicState, public_state
from .state import DICE, FACES, GARDENS, START_SPACE

THEME = "day"

INK, FAINT, WHITE = "#26382c", "#66786a", "#ffffff"
SKY, PAPER, PATH, STEM = "#e3f1ee", "#fffdf6", "#ecdcb4", "#4f8f4a"
SEAT_COLOURS = ("#f7c531", "#d9502f", "#2470b8")
_PIP_COLOURS = (INK, WHITE, WHITE)
_LAWNS = ("#dcefc4", "#c8e6a9", "#b2db92", "#99cf80", "#7fc173")  # richer gardens are greener

_PIPS = {1: [(0, 0)], 2: [(-1, 1), (1, -1)], 4: [(-1, -1), (-1, 1), (1, -1), (1, 1)]}
_PIPS |= {3: _PIPS[2] + _PIPS[1], 5: _PIPS[4] + _PIPS[1], 6: [*_PIPS[4], (-1, 0), (1, 0)]}

_BOARD = 660
_HUB, _LAWN_EDGE, _TRACK, _BED = 58, 268, 296, 172  # radii
_WEDGE = 360 / GARDENS
_ROW_WIDTH, _SEAT_WIDTH, _SEAT_HEIGHT = 176, 400, 158
_FRAME = Area(0, 0, 1152, 720)


def die_spot(seat: int, pips: int) -> str:
    return f"die {seat} {pips}"


def space_spot(space: int) -> str:
    return f"space {space}"


def garden_spot(garden: int) -> str:
    return f"garden {garden}"


def planted_spot(garden: int, seat: int, place: int) -> str:
    return f"planted {garden} {seat} {place}"


def _token(pen: Pen, seat: int) -> None:
    """A seat's shape, 20 across: a square, a disc or a hexagon."""
    colour = SEAT_COLOURS[seat]
    edge = mix(colour, INK, 0.5)
    if seat == 0:
        pen.box((-9.2, -9.2, 18.4, 18.4), colour, 3.6, edge, 0.8)
    elif seat == 1:
        pen.circle((0, 0), 10, colour, edge, 0.8)
    else:
        pen.polygon(arc((0, 0), 10.9, 0, 300, 60), colour, edge, 0.8)


def die(pen: Pen, seat: int, pips: int) -> None:
    _token(pen, seat)
    for x, y in _PIPS[pips]:
        pen.circle((x * 4.1, y * 4.5), 1.8, _PIP_COLOURS[seat])


def _seed_head(pen: Pen, colour: str, rays: int = 14) -> None:
    """A dandelion gone to seed, 20 across."""
    for ray in range(rays):
        angle = 360 * ray / rays
        pen.line([(0, 0), polar(8.4, angle)], colour, 0.45)
        pen.circle(polar(9, angle), 1.15, colour)
    pen.circle((0, 0), 1.9, colour)


def _drifting_seed(pen: Pen, lean: float, colour: str) -> None:
    pen.line([(0, 0), polar(15, 180 + lean)], colour, 1)
    pen.circle(polar(15, 180 + lean), 1.9, colour)
    for spread in range(-75, 76, 25):
        pen.line([(0, 0), polar(9, lean + spread)], colour, 0.9)


def _pawn(pen: Pen, seat: int) -> None:
    colour = SEAT_COLOURS[seat]
    pen.circle((0, 1.5), 27, mix(PATH, INK, 0.3))
    pen.circle((0, 0), 26, WHITE, colour, 3.5)
    _seed_head(pen.at(0, 0, 2.15), mix(colour, INK, 0.1), 16)
    _token(pen.at(0, 0, 1.1), seat)


def _lawn(pen: Pen, number: int) -> None:
    start, stop = number * _WEDGE, (number + 1) * _WEDGE
    outline = arc((0, 0), _LAWN_EDGE, start, stop, 2) + arc((0, 0), _HUB, stop, start)
    pen.polygon(outline, _LAWNS[number])
    for angle in range(int(start) + 6, int(stop), 10):
        tuft = pen.at(*polar(_LAWN_EDGE - 13 - 7 * (angle // 10 % 2), angle))
        for lean in (-4, 0, 4):
            tuft.line([(lean / 3, 4), (lean, abs(lean) / 2 - 4)], mix(_LAWNS[number], STEM, 0.35), 1.3)


def _bed(pen: Pen, number: int, garden: Garden) -> None:
    """A garden's worth, a row of dice for each seat, and who holds its Seed score."""
    pitch = 40 if len(garden.dice) == 2 else 31
    top = 10 - pitch * (len(garden.dice) - 1) / 2
    pen.circle((0, top - pitch / 2 - 21), 19, PAPER, STEM, 2)
    pen.text((0, top - pitch / 2 - 21), garden.points, 25, INK, "middle", bold=True)
    for seat, dice in enumerate(garden.dice):
        tag = 44 if seat in garden.seeds else 0
        step = min(pitch - 3, (_ROW_WIDTH - tag) / max(len(dice), 1))
        left, y = -(step * len(dice) + tag) / 2, top + seat * pitch
        for place, pips in enumerate(dice):
            die(pen.at(left + step * (place + 0.5), y, step / 21.5), seat, pips)
            pen.spot(planted_spot(number, seat, place), (left + step * place, y - step / 2, step, step))
        if tag:
            pen.box((-left - tag + 3, y - 11, tag - 3, 22), PAPER, 11, SEAT_COLOURS[seat], 1.5)
            pen.text((-left - tag / 2 + 1.5, y), f"+{garden.seeds[seat]}", 16, INK, "middle", bold=True)
    pen.spot(garden_spot(number), (-22, top - pitch / 2 - 43, 44, 44))


def _track(pen: Pen, table: PublicState) -> None:
    pawns = {seat.pawn: number for number, seat in enumerate(table.seats)}
    places: dict[int, Point] = {}
    for number, garden in enumerate(table.gardens):
        share = _WEDGE / len(garden.spaces)
        size = min(share / 9, 1)  # crowded spaces shrink
        for place, space in enumerate(garden.spaces):
            places[space] = polar(_TRACK, number * _WEDGE + share * (place + 0.5))
            stone = pen.at(*places[space], size)
            stone.circle((0, 2), 20, mix(PATH, INK, 0.18))
            stone.circle((0, 0), 20, STEM if space == START_SPACE else PAPER)
            if space == START_SPACE:
                _seed_head(stone.at(0, 0, 1.55), WHITE)
                pen.text(polar(_LAWN_EDGE - 16, max(share / 2, 7)), "PUFF", 13, INK, "middle", bold=True)
            stone.spot(space_spot(space), (-22, -22, 44, 44))
    for space, seat in pawns.items():
        _pawn(pen.at(*places[space]), seat)


def _hub(pen: Pen, table: PublicState) -> None:
    pen.circle((0, 0), _HUB + 2, PAPER)
    pen.line(arc((0, 0), 47, 35, 325, 5), STEM, 3)
    pen.polygon([polar(47, 342), polar(54, 322), polar(40, 322)], STEM)
    pen.text((0, -19), "ROUND", 11, FAINT, "middle", bold=True)
    pen.text((0, 2), table.round, 30, INK, "middle", bold=True)
    pen.text((0, 24), f"of {DICE}", 13, FAINT, "middle")


def _board(table: PublicState) -> Panel:
    panel = Panel(_BOARD, _BOARD, "board")
    pen = panel.pen.at(_BOARD / 2, _BOARD / 2)
    pen.circle((0, 0), 2 * _TRACK - _LAWN_EDGE + 2, PATH, mix(PATH, INK, 0.15), 1.5)
    for number in range(GARDENS):
        _lawn(pen, number)
    for number, garden in enumerate(table.gardens):
        pen.line([polar(_HUB, number * _WEDGE), polar(2 * _TRACK - _LAWN_EDGE, number * _WEDGE)], PAPER, 5)
        _bed(pen.at(*polar(_BED, (number + 0.5) * _WEDGE)), number, garden)
    _hub(pen, table)
    _track(pen, table)
    return panel


def _hand(table: PublicState, number: int, name: str) -> Panel:
    panel, seat = Panel(_SEAT_WIDTH, _SEAT_HEIGHT, "hand", number), table.seats[number]
    pen = panel.pen
    _pawn(pen.at(36, 34, 0.8), number)
    pen.text((68, 24), shortened(name, 22), 20, INK, bold=True)
    pen.text((68, 47), f"Sprout {seat.sprout}  +  Seed {seat.seed}", 14, FAINT)
    pen.text((_SEAT_WIDTH - 18, 34), seat.score, 38, INK, "end", bold=True)
    held = Counter(seat.hand)
    for pips in range(1, FACES + 1):
        slot = pen.at(42.5 + 63 * (pips - 1), 102)
        if not held[pips]:
            slot.box((-20, -20, 40, 40), mix(PAPER, INK, 0.05), 10)
            slot.text((0, 0), pips, 16, mix(PAPER, INK, 0.25), "middle")
            continue
        for layer in reversed(range(1, min(held[pips], 4))):
            _token(slot.at(0, 4 * layer, 2.15), number)
        die(slot.at(0, 0, 2.15), number, pips)
        if held[pips] > 1:
            slot.circle((19, -20), 10, INK)
            slot.text((19, -20), held[pips], 13, WHITE, "middle", bold=True)
        slot.spot(die_spot(number, pips), (-28, -32, 58, 72))
    return panel


def panels(position: States, names: Names, focus: int = 0) -> list[Panel]:
    table = public_state(position)
    return [_board(table), *(_hand(table, seat, name) for seat, name in enumerate(names))]


def _scenery(pen: Pen) -> None:
    pen.box(_FRAME, SKY)
    hill = mix(SKY, _LAWNS[1], 0.6)
    pen.polygon([(0, 720), *curve((0, 610), (420, 740), (1152, 620), 24), (1152, 720)], hill)
    for x, y, size in ((30, 630, 2.3), (66, 668, 1.7), (652, 652, 2.0)):
        pen.line(curve((x, y), (x + 8, y + 40), (x + 2, 720)), mix(hill, STEM, 0.6), 2.5)
        _seed_head(pen.at(x, y, size), WHITE, 18)
    for x, y, lean in ((36, 96, 15), (74, 42, 35), (132, 26, 50), (596, 34, 30), (648, 74, 10)):
        _drifting_seed(pen.at(x, y, 1.3), lean, mix(SKY, FAINT, 0.45))


def frame(position: States, names: Names, caption: str) -> Panel:
    whole = Panel(_FRAME.width, _FRAME.height)
    pen, (board, *hands) = whole.pen, panels(position, names)
    _scenery(pen)
    pen.paste(board, Area(20, 14, _BOARD, _BOARD))
    pen.text((708, 48), "Dandelions", 38, INK, bold=True)
    winners = position.winners[0]
    for seat, hand in enumerate(hands):
        area = Area(706, 90 + 184 * seat + 84 * (len(hands) == 2), 424, 168)
        lit = winners[seat] if position.done[0] else seat == position.seats[0]
        pen.box(area, PAPER, 18, SEAT_COLOURS[seat] if lit else mix(SKY, INK, 0.12), 4 if lit else 1)
        pen.paste(hand, area)
    pen.box((0, _FRAME.height - 36, _FRAME.width, 36), INK)
    pen.text((_FRAME.width / 2, _FRAME.height - 18), clipped(caption, 140), 16, PAPER, "middle")
    return whole


def badge() -> Panel:
    """A small picture that stands for the game."""
    panel = Panel(54, 54)
    panel.pen.circle((27, 27), 26, STEM)
    _seed_head(panel.pen.at(27, 27, 2.1), WHITE, 16)
    return panel
