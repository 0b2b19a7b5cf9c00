"""Dandelions for the row policy: each legal move is described by what it does to the table."""

import numpy as np

from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import assign, copy, overlay, record, size_of
from ...envs.dandelions import rules
from ...envs.dandelions.observation import SCORE_OFFSET, SEAT_FIELDS, TABLE_FIELDS
from ...envs.dandelions.state import CALM, DICE, FACES, GARDENS, SEATS, START_SPACE, STATE, WAYS
from ...envs.engine import core
from ...envs.engine.core import Array, State
from ...envs.engine.game import Game
from ...envs.engine.layout import as_record
from ..policy.inputs import add, describe_position, numbers

VERSION = "dandelions-1"
SPARE_STATES = 2  # the table as it was observed, and after a move
_PLACES = 15  # parts of the track: one a space on the default track
_MARGINS = 7  # a lead in dice, from -3 or less to 3 or more
_YOU, _NEXT = range(2)  # seats are counted from the mover

_PIECES = numbers("lead", hand=FACES, place=_PLACES, dice=GARDENS, pips=GARDENS, seeds=GARDENS, reach=GARDENS)
_CLOCK = numbers("three_players", "dice_left", seat=SEATS, last_dice=4)
CONTEXT = record(("clock", _CLOCK), ("seats", _PIECES, (SEATS,)))
ROW = numbers(
    *("puff", "puff_dice", "copies", "gusted", "exposed", "lead", "lead_gain", "pips", "seeds"),
    *("best_reach", "rival_best_reach", "rival_gust"),
    face=FACES,
    garden=GARDENS,
    place=_PLACES,
    target=GARDENS,  # of the Gust
    gains=SEATS,
    margin=_MARGINS,
    target_margin=_MARGINS,
    reach=GARDENS,  # your other dice that could land in each garden next
    rival_reach=GARDENS,
)
_table_at = overlay({STATE: as_record(TABLE_FIELDS)})
_seat_at = overlay({STATE: as_record(SEAT_FIELDS)})


def scores(game: Game, observations: Array) -> Array:
    """(games, players): your points, then each rival's."""
    seen = game.layout.split(observations)
    columns = [seen[name] for name in seen if name.endswith("_score")]
    return np.asarray(np.stack(columns, axis=1) + np.float32(SCORE_OFFSET))


@rule
def _set_table(s: State, observation: Array) -> None:
    """Lay out what was observed in a spare state, so that the game's own rules can be asked about it."""
    offset = size_of(_table_at(s, observation, 0))
    for seat in range(s.players):
        seen = _seat_at(s, observation, offset)
        offset += size_of(seen)
        s.pawns[seat], s.scores[seat] = seen.pawn, seen.score + SCORE_OFFSET
        copy(s.hands[seat], seen.hand)
        copy(s.planted[seat], seen.planted)
        copy(s.dice[seat], seen.dice)
        copy(s.pips[seat], seen.pips)
    for garden in range(GARDENS):
        for seat in range(s.players):
            s.seeds[garden, seat] = rules.seed_score(s, seat, garden)
    rules.offer_moves(s)


@inline
def _place(s: State, seat: int) -> int:
    return int(s.pawns[seat] * _PLACES // s.ends[GARDENS - 1])


@rule
def _lead(s: State, seat: int) -> float:
    best = 0
    for rival in range(s.players):
        if rival != seat:
            best = max(best, s.scores[rival])
    return float(s.scores[seat] - best) / 15


@rule
def _margin(s: State, garden: int) -> int:
    margin = s.dice[_YOU, garden] - max(s.dice[1, garden], s.dice[2, garden])
    return int(min(max(margin + _MARGINS // 2, 0), _MARGINS - 1))


@rule
def _reach(s: State, seat: int, gardens: Array) -> float:
    """Count the faces in hand that land in each garden, and give the best garden's worth."""
    best = 0
    for face in range(FACES):
        if s.hands[seat, face] > 0:
            garden = rules.garden_at(s, rules.landing(s, seat, face))
            gardens[garden] += 0.5 if gardens[garden] > 0 else 1.0
            best = max(best, rules.POINTS[garden])
    return best / 4


@rule
def _gust_risk(s: State) -> float:
    """The most Sprout points of yours that the next seat can Gust."""
    most = 0
    for face in range(FACES):
        if s.hands[_NEXT, face] > 0:
            garden = rules.garden_at(s, rules.landing(s, _NEXT, face))
            most = max(most, s.planted[_YOU, garden, face] * rules.POINTS[garden])
    return most / 5


@rule
def _describe_table(s: State, seat: int, out: State) -> None:
    left = rules.dice_in_hand(s, _YOU)
    out.clock.three_players, out.clock.dice_left = s.players == SEATS, left / DICE
    add(out.clock.seat, seat, 1.0)
    add(out.clock.last_dice, left - 1, 1.0)
    for owner in range(s.players):
        pieces = out.seats[owner]
        pieces.lead = _lead(s, owner)
        add(pieces.place, _place(s, owner), 1.0)
        _reach(s, owner, pieces.reach)
        for face in range(FACES):
            pieces.hand[face] = s.hands[owner, face] / 2
        for garden in range(GARDENS):
            pieces.dice[garden], pieces.pips[garden] = s.dice[owner, garden] / 2, s.pips[owner, garden] / 10
            pieces.seeds[garden] = s.seeds[garden, owner] / 10


@rule
def _describe_move(before: State, s: State, action: int, out: State) -> None:
    """`s` starts as a copy of `before`."""
    face, way = divmod(action, WAYS)
    core.apply(s, action)
    garden = rules.garden_at(s, s.pawns[_YOU])
    out.face[face] = out.garden[garden] = out.margin[_margin(s, garden)] = 1
    add(out.place, _place(s, _YOU), 1.0)
    out.copies, out.exposed = before.hands[_YOU, face] / 2, s.planted[_YOU, garden, face] / 2
    out.pips, out.seeds = s.pips[_YOU, garden] / 10, s.seeds[garden, _YOU] / 10
    out.lead = _lead(s, _YOU)
    out.lead_gain = 2 * (out.lead - _lead(before, _YOU))
    for seat in range(s.players):
        out.gains[seat] = (s.scores[seat] - before.scores[seat]) / 6
    if way != CALM:
        target = rules.neighbour(garden, way)
        out.gusted = rules.gusted_dice(before, _YOU, garden, face)
        out.target[target] = out.target_margin[_margin(s, target)] = 1
    if s.pawns[_YOU] == START_SPACE:  # the new roll is unknown
        out.puff, out.puff_dice = 1, rules.dice_in_hand(s, _YOU) / 5
    else:
        out.best_reach = _reach(s, _YOU, out.reach)
    out.rival_best_reach, out.rival_gust = _reach(s, _NEXT, out.rival_reach), _gust_risk(s)


@describe_position.implement(STATE)
@inline
def _describe(
    s: State, spare: Array, observation: Array, actions: Array, context: State, rows: Array
) -> None:
    table, after = spare[0], spare[1]
    assign(table, s)
    _set_table(table, observation)
    _describe_table(table, _table_at(table, observation, 0).seat, context)
    for row in range(len(actions)):
        assign(after, table)
        _describe_move(table, after, actions[row], rows[row])
