"""What a Dandelions player sees."""

from ..compiler.jit import inline, rule
from ..compiler.memory import copy, overlay, size_of
from ..compiler.simd_bytes import load, store, where
from ..engine import core
from ..engine.core import Array, State
from ..engine.layout import Field, Layout, as_record, prefixed
from .rules import gusts_at, landings
from .simd import gardens_at
from .state import DICE, FACES, GARDEN_POINTS, GARDENS, SEATS, START_SPACE, STATE

MAX_SPACES = 120
_MAX_PIPS = DICE * FACES
_MAX_SCORE = DICE * max(GARDEN_POINTS) + _MAX_PIPS
SCORE_OFFSET = 50  # brings every score into int8

TABLE_FIELDS = (
    Field("seat", (), 0, SEATS - 1, "Your seat; seat 0 moves first."),
    Field("mover", (), 0, SEATS - 1, "How many seats after you the seat to move is."),
    Field("track", (GARDENS,), 0, MAX_SPACES, "Spaces in each garden.", typical=5),
    Field(
        "landing_garden", (FACES,), 0, GARDENS - 1, "The garden where each face lands you.", categorical=True
    ),
    Field("landing_gust", (FACES,), 0, 2 * DICE, "Dice that each face would Gust.", typical=2),
    Field("landing_puff", (FACES,), 0, 1, "1 if that face lands you on the start space."),
)
SEAT_FIELDS = (
    Field("pawn", (), 0, MAX_SPACES - 1, "The pawn's space.", typical=15),
    Field(
        "score",
        (),
        -SCORE_OFFSET - 1,  # a forfeit
        _MAX_SCORE - SCORE_OFFSET,
        f"The score now, less {SCORE_OFFSET}.",
        typical=30,
    ),
    Field("hand", (FACES,), 0, DICE, "Dice in hand, by face.", typical=3),
    Field("planted", (GARDENS, FACES), 0, DICE, "Planted dice, by garden and face.", typical=2),
    Field("dice", (GARDENS,), 0, DICE, "Dice in each garden.", typical=4),
    Field("pips", (GARDENS,), 0, _MAX_PIPS, "Pips in each garden.", typical=15),
)
_SEAT_BYTES = as_record(SEAT_FIELDS).itemsize
_table_at = overlay({STATE: as_record(TABLE_FIELDS)})
_seat_at = overlay({STATE: as_record(SEAT_FIELDS)})


def layout(players: int) -> Layout:
    """The table, then your own pieces, then each rival's in turn order."""
    owners = ["own", *(f"rival{number}" for number in range(1, players))]
    return Layout([*TABLE_FIELDS, *(field for owner in owners for field in prefixed(owner, SEAT_FIELDS))])


@inline
def _observe_seat(s: State, seat: int, out: State) -> None:
    out.pawn = s.pawns[seat]
    out.score = s.scores[seat] - SCORE_OFFSET
    copy(out.hand, s.hands[seat])
    copy(out.planted, s.planted[seat])
    copy(out.dice, s.dice[seat])
    copy(out.pips, s.pips[seat])


@rule
def _observe_landings(s: State, seat: int, out: State) -> None:
    """For a seat that is not to move. The state holds those of the mover."""
    spaces = landings(s, seat)
    gardens = gardens_at(s, spaces)
    store(out.landing_garden, gardens)
    store(out.landing_gust, gusts_at(s, seat, gardens))
    store(out.landing_puff, where(spaces == START_SPACE, 1, 0))


@core.observe.implement(STATE)
@inline
def observe(s: State, seat: int, row: Array) -> None:
    out = _table_at(s, row, 0)
    out.seat = seat
    out.mover = s.seat - seat if s.seat >= seat else s.seat - seat + s.players
    copy(out.track, s.track)
    if seat == s.seat:
        copy(out.landing_garden, s.gardens)
        copy(out.landing_gust, s.gusts)
        store(out.landing_puff, where(load(s.landings) == START_SPACE, 1, 0))
    else:
        _observe_landings(s, seat, out)
    players = s.players
    for place in range(SEATS):  # a constant count makes straight code
        if place < players:
            pieces = _seat_at(s, row, size_of(out) + place * _SEAT_BYTES)
            _observe_seat(s, core.seat_after(seat, place, players), pieces)
