"""The picture of Dreadful Meadows and Sour Solo."""

import math

from ..drawing.parts import Names, counted
from ..drawing.scene import Area, Panel, Pen, clipped, mix, shortened
from ..engine.core import State
from ..engine.game import Game
from ..engine.states import States
from . import art
from .art import ALARM, COLOURS, CREAM, FAINT, GOLD, INK, LINE, NIGHT, PLATE, TILE
from .public import Card, Cell, Patch, PublicState, Seat, cell_text, public_state, spans
from .state import CARDS, EMPTY, SPRITES, TREE, WORTHS
from .text import ABILITIES, SOUR_ABILITIES, TITLES, bonuses, title

THEME = "night"

_WIDTH, _HEIGHT = 400, 150  # of each panel of the shared table
_HEADER_HEIGHT = 92
_CARD_WIDTH, _CARD_HEIGHT = 104, 104  # with the gap around it
_PIECES_A_ROW = 4
_RULER = 14
_FRAME = Area(0, 0, 1280, 800)
_GAP = 20


def patch_spot(seat: int, cell: Cell) -> str:
    return f"patch {seat} {cell_text(cell)}"


def market_spot(space: int) -> str:
    return f"market {space}"


def card_spot(number: int) -> str:
    return f"card {number}"


def _titled(role: str, heading: str, note: str = "", colour: str = FAINT) -> Panel:
    panel = Panel(_WIDTH, _HEIGHT, role)
    panel.pen.text((16, 19), heading.upper(), 12, FAINT, bold=True)
    panel.pen.text((_WIDTH - 16, 19), note, 13, colour, "end", bold=colour != FAINT)
    return panel


def _market(table: PublicState) -> Panel:
    panel = _titled("market", "Market", f"${table.owed} to pay" if table.owed else "", GOLD)
    pitch = 76 if table.waiting else 96
    for space, (kind, price) in enumerate(zip(table.market, table.prices, strict=True)):
        pen = panel.pen.at(8 + pitch * (space + 0.5), 66)
        if kind == EMPTY:
            pen.box((-30, -30, 60, 60), NIGHT, 9, LINE)
            continue
        art.tile(pen, Patch(kind))
        pen.text((0, 8), TITLES[kind], 12.5, CREAM, "middle", bold=True)
        pen.text((0, 47), f"${price}", 21, GOLD, "middle", bold=True)
        pen.text((0, 67), f"${kind} + ${price - kind}", 12, FAINT, "middle")
        pen.spot(market_spot(space + 1), (-32, -32, TILE, TILE))
    if table.waiting:
        pen = panel.pen.at(354, 66)
        pen.box((-36, -34, 72, 110), NIGHT, 10)
        art.tile(pen.at(0, 0, 0.85), Patch(table.waiting[0]))
        for place, kind in enumerate(table.waiting[1:]):
            art.tile(pen.at(22 * place - 22, 41, 0.33), Patch(kind))
        pen.text((0, 64), "to place", 12, CREAM, "middle")
    return panel


def _clock(pen: Pen, label: str, left: int, total: int, ends_at: int) -> None:
    colour = ALARM if left - ends_at <= total / 6 else GOLD
    pen.text((44, 0), label, 14, CREAM)
    pen.text((148, 0), left, 18, colour, "end", bold=True)
    step = 170 / total
    for notch in range(total):
        fill = LINE if notch >= left else colour if notch >= ends_at else FAINT
        pen.box((158 + notch * step, -6, step * 0.75, 12), fill, 1.5)
    pen.text((_WIDTH - 14, 0), f"ends at {ends_at}", 11.5, FAINT, "end")


def _clocks(table: PublicState, template: State) -> Panel:
    last = table.trigger and table.mover is not None
    note = counted(table.final_turns, "last turn") if last else ""
    panel = _titled("table", f"{title(table)}, round {table.round}", note, ALARM)
    pen, players = panel.pen, len(table.seats)
    art.harvester(pen.at(26, 47, 0.9))
    _clock(pen.at(0, 47), "Harvesters", table.harvesters, int(template["harvesters_left"]), 1)
    art.pile(pen.at(26, 75))
    _clock(pen.at(0, 75), "Card pile", table.pile, CARDS - len(WORTHS) * players, 0)
    art.bag(pen.at(26, 103))
    _clock(pen.at(0, 103), "Bag", sum(table.bag.values()), int(template["bag_end"]) - len(table.market), 0)
    pen.text((44, 130), "holding", 12, FAINT)
    for kind, number in table.bag.items():
        art.emblem(pen.at(119 + 46 * kind, 130, 0.75), kind, COLOURS[kind] if number else LINE)
        pen.text((130 + 46 * kind, 130), number, 13, CREAM if number else FAINT)
    return panel


def _sour(table: PublicState, sour: str) -> Panel:
    panel = Panel(_WIDTH, _HEIGHT, "table")
    pen = panel.pen
    art.portrait(pen.at(38, 35, 0.92), sour, sour=True)
    pen.text((72, 25), f"Sour {sour.title()}", 18, CREAM, bold=True)
    pen.text((72, 47), SOUR_ABILITIES[sour], 13.5, FAINT)
    for kind, height in table.sour_stacks.items():
        stack = pen.at(76 * kind - 28, 96)
        stack.box((-18, -14, 36, 32), NIGHT, 6, LINE)
        for layer in range(height):
            stack.box((-18, -14 - 4 * layer, 36, 32), art.soil(kind), 6, COLOURS[kind])
        art.emblem(stack.at(0, 2 - 4 * max(height - 1, 0)), kind, COLOURS[kind] if height else LINE)
        colour = ALARM if height == table.sour_set else CREAM if height else FAINT
        stack.text((0, 35), f"{height} of {table.sour_set}", 13, colour, "middle", bold=height > 0)
    return panel


def _bonuses(table: PublicState) -> Panel:
    panel = _titled("reference", "Bonus for retrieving a Sprite")
    for kind, bonus in bonuses(table).items():
        pen = panel.pen.at(26, 21 + 22.5 * kind)
        art.emblem(pen.at(0, 0, 0.8), kind, COLOURS[kind])
        pen.text((18, 0), f"{TITLES[kind]} ${kind}", 13.5, COLOURS[kind], bold=True)
        pen.text((112, 0), bonus, 13.5, CREAM)
    return panel


def _header(seat: Seat, number: int, name: str, award: str | None) -> Panel:
    panel = Panel(_WIDTH, _HEADER_HEIGHT, "header", number)
    pen = panel.pen
    art.portrait(pen.at(44, 46, 1.25), seat.confectioner)
    pen.text((86, 22), f"{shortened(name, 16)} as {seat.confectioner.title()}", 18, CREAM, bold=True)
    pen.text((86, 44), ABILITIES[seat.confectioner], 13, FAINT)
    pen.text((86, 70), f"${seat.money}", 19, GOLD, bold=True)
    pen.text((100 + 11.5 * len(f"{seat.money}"), 71), "in Candy", 13, FAINT)
    for place in range(SPRITES):
        if place < seat.supply:
            art.sprite(pen.at(212 + 31 * place, 70))
        else:
            pen.box((205 + 31 * place, 63, 14, 14), NIGHT, 3.5, LINE)
    if award:
        art.medal(pen.at(308, 68, 0.7), award)
    pen.text((_WIDTH - 40, 38), seat.score, 38, CREAM, "middle", bold=True)
    pen.text((_WIDTH - 40, 68), "VP", 13, FAINT, "middle", bold=True)
    return panel


def _links(pen: Pen, cell: Cell, patches: dict[Cell, Patch]) -> None:
    """Join a Patch to the neighbours above and to its right that share a Cluster with it."""
    (x, y), kind = cell, patches[cell].kind
    for beside, area in (((x + 1, y), (26, -9, 12, 18)), ((x, y + 1), (-9, -38, 18, 12))):
        if beside in patches and (patches[beside].kind == kind or TREE in (kind, patches[beside].kind)):
            pen.box(area, COLOURS[min(kind, patches[beside].kind)])


def _meadow(table: PublicState, number: int, roomy: bool = False) -> Panel:
    """A roomy Meadow keeps space for its free cells even while they are not shown, so that it stays put."""
    patches, moving = table.seats[number].patches, number == table.mover
    placing = moving and table.phase == "place"
    xs, ys = spans(patches)
    columns, rows = len(xs), len(ys)
    if roomy or placing:
        columns, rows = columns + 2, rows + 2
    panel = Panel(columns * TILE + 2 * _RULER, rows * TILE + 2 * _RULER, "meadow", number)
    origin = panel.pen.at(panel.width / 2 - TILE * (xs[0] + xs[-1]) / 2, panel.height / 2)
    origin = origin.at(0, TILE * (ys[0] + ys[-1]) / 2)
    pens = {(x, y): origin.at(x * TILE, -y * TILE) for x, y in [*patches, *table.free_cells * placing]}
    reach, ruler = TILE * (0.5 + placing) + _RULER / 2, mix(FAINT, PLATE, 0.25)
    for x in xs:
        origin.text((x * TILE, reach - ys[0] * TILE), x, 11, ruler, "middle")
    for y in ys:
        origin.text((xs[0] * TILE - reach, -y * TILE), y, 11, ruler, "middle")
    for cell in patches:
        _links(pens[cell], cell, patches)
    for cell, pen in pens.items():
        if cell in patches:
            art.tile(pen, patches[cell])
        else:
            pen.box((-27, -27, 54, 54), mix(PLATE, art.soil(table.waiting[0]), 0.3), 9, LINE)
        if moving and cell == table.focus:
            pen.box((-30, -30, 60, 60), None, 9, CREAM, 3)
        pen.spot(patch_spot(number, cell), (-31, -31, 62, 62))
    return panel


def _card(pen: Pen, card: Card) -> None:
    pen.box((-48, -48, 96, 96), CREAM, 9)
    pen.box((-44, -44, 46, 21), INK, 6)
    pen.text((-21, -33.5), f"{card.vp} VP", 14, GOLD, "middle", bold=True)
    pen.text((42, -33.5), f"#{card.number}", 12, mix(INK, CREAM, 0.35), "end")
    pieces = [kind for kind, number in card.lacks.items() for _ in range(number)]
    if len(pieces) <= 2 * _PIECES_A_ROW:
        rows = [pieces[start : start + _PIECES_A_ROW] for start in range(0, len(pieces), _PIECES_A_ROW)]
        for down, row in enumerate(rows):
            for across, kind in enumerate(row):
                art.candy(pen.at(22 * across - 11 * (len(row) - 1), 15 + 23 * down - 11.5 * len(rows)), kind)
    else:
        for place, (kind, number) in enumerate(card.lacks.items()):
            x = 18 * place - 9 * (len(card.lacks) - 1)
            art.candy(pen.at(x, -5, 0.8), kind)
            pen.text((x, 14), number, 11, INK, "middle", bold=True)
    needs = f"needs any {card.left}" if card.left < len(pieces) else f"needs {card.left}"
    pen.text((0, 37), needs if card.left else "takes no Candy", 12, mix(INK, CREAM, 0.2), "middle")
    pen.spot(card_spot(card.number), (-49, -49, 98, 98))


def _cards_size(seat: Seat, columns: int) -> tuple[int, int]:
    rows = max(math.ceil(len(seat.cards) / columns), 1)
    return columns * _CARD_WIDTH + 16, rows * _CARD_HEIGHT + 34


def _cards(seat: Seat, number: int, columns: int) -> Panel:
    panel = Panel(*_cards_size(seat, columns), "cards", number)
    pen, earned = panel.pen, sum(card.vp for card in seat.finished)
    pen.text((14, 14), "CONCOCTIONS" if columns > 2 else "CARDS", 12, FAINT, bold=True)
    note = f"{len(seat.finished)} complete: {earned} VP" + f"; open: -{seat.penalty}" * (seat.penalty > 0)
    pen.text((panel.width - 14, 14), note, 13, FAINT, "end")
    for place, card in enumerate(seat.cards):
        row, column = divmod(place, columns)
        _card(pen.at(8 + _CARD_WIDTH * (column + 0.5), 26 + _CARD_HEIGHT * (row + 0.5)), card)
    if not seat.cards:
        pen.text((panel.width / 2, 76), "No open cards", 14, FAINT, "middle")
    return panel


def _shared(table: PublicState, game: Game) -> list[Panel]:
    sour = [_sour(table, table.sour)] if table.sour else []
    return [_market(table), _clocks(table, game.template[0]), *sour, _bonuses(table)]


def panels(position: States, names: Names, focus: int) -> list[Panel]:
    table, award = public_state(position), position.outcome().get("award")
    parts = _shared(table, position.game)
    for number, (seat, name) in enumerate(zip(table.seats, names, strict=True)):
        cards = _cards(seat, number, 4 if number == focus else 2 + (len(seat.cards) > 4))
        parts += [_header(seat, number, name, award), _meadow(table, number), cards]
    return parts


def _paste_cards(pen: Pen, seat: Seat, number: int, area: Area) -> None:
    """Lay the cards out in as many columns as lets them be largest, from the top of `area`."""

    def scale(columns: int) -> float:
        width, height = _cards_size(seat, columns)
        return min(area.width / width, area.height / height)

    columns = max(range(3, CARDS), key=scale)
    panel = _cards(seat, number, columns)
    pen.paste(panel, area._replace(height=panel.height * scale(columns)))


def _seat_areas(players: int, seat: int) -> tuple[Area, Area, Area, Area]:
    """Where a seat's plate, header, Meadow and cards go in the frame."""
    top, height = _HEIGHT + 2 * _GAP - 4, 566
    if players == 1:
        plate = Area(_GAP, top, _FRAME.width - 2 * _GAP, height)
        side = Area(_FRAME.width - _GAP - _WIDTH - 30, top + 14, _WIDTH + 20, _HEADER_HEIGHT + 5)
        cards = side._replace(y=top + 124, height=height - 134)
        return plate, side, plate._replace(width=plate.width - _WIDTH - 30), cards
    width = (_FRAME.width - _GAP) / players - _GAP
    plate = Area(_GAP + seat * (width + _GAP), top, width, height)
    header = plate._replace(height=_HEADER_HEIGHT * min(width / _WIDTH, 1))
    cards = plate._replace(y=top + height - 140, height=138)
    return plate, header, plate._replace(y=top + header.height, height=height - header.height - 140), cards


def frame(position: States, names: Names, caption: str) -> Panel:
    table, award, whole = public_state(position), position.outcome().get("award"), Panel(*_FRAME[2:])
    pen, solo = whole.pen, len(names) == 1
    pen.box(_FRAME, NIGHT)
    for place, panel in enumerate(_shared(table, position.game)[:3]):
        area = Area(_GAP + place * (_WIDTH + _GAP), _GAP, _WIDTH, _HEIGHT)
        pen.box(area, PLATE, 14)
        pen.paste(panel, area)
    for number, (seat, name) in enumerate(zip(table.seats, names, strict=True)):
        plate, header, meadow, cards = _seat_areas(len(names), number)
        lit = not solo and (number == table.mover or position.winners[0, number])
        pen.box(plate, PLATE, 14, GOLD if lit else None, 2)
        if solo:
            art.landscape(pen.at(plate.x, plate.y), plate.width, plate.height)
        pen.paste(_header(seat, number, name, award), header)
        pen.paste(_meadow(table, number, roomy=solo), meadow, most=1.6 if solo else 1.15)
        _paste_cards(pen, seat, number, cards)
    pen.text((_FRAME.width / 2, _FRAME.height - 24), clipped(caption, 150), 17, CREAM, "middle")
    return whole
