"""What the value network sees of Dandelions: each seat's dice and prospects, the mover's first."""

from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import assign, clear, copy, overlay, size_of
from ...envs.dandelions.rules import garden_at, landing
from ...envs.dandelions.state import DICE, FACES, GARDENS, SEATS, START_SPACE, STATE
from ...envs.engine import core
from ...envs.engine.core import Array, State
from ..value import afterstates
from ..value.features import Design, Feature, as_record
from ..value.network import Activations, Shape

WIN_POINTS, A_ROUND = 20.0, 0.0
POSITIONS = 15  # other tracks are stretched to the default one's length
MARGINS = 5  # dice in a garden against the best rival's: two behind to two ahead

_SEAT_FEATURES = [
    Feature("lead", (), 15),
    Feature("unrolled", (), 4),  # dice that a Puff is about to roll
    Feature("dice_left", (), 6),
    Feature("hand", (FACES,), 2),
    Feature("holds", (FACES,)),
    Feature("position", (POSITIONS,)),
    Feature("planted", (GARDENS, FACES), 1.5),
    Feature("dice", (GARDENS,), 3),
    Feature("pips", (GARDENS,), 10),
    Feature("seeds", (GARDENS,), 10),
    Feature("margin", (GARDENS, MARGINS)),
    Feature("reaches", (GARDENS,), 4),  # the highest die in hand that lands there
    Feature("gusts", (GARDENS,), 6),  # the most pips that such a die would blow away
    Feature("can_puff"),
]
_FEATURES = [f._replace(name=f"{f.name}{place}") for place in range(SEATS) for f in _SEAT_FEATURES]
_STAGES = 5  # of a game, each with its own first layer
DESIGNS = [Design(_FEATURES, Shape(contexts=_STAGES, inputs=384, hidden=128, narrow=32))]
_seat_at = overlay({STATE: as_record(_SEAT_FEATURES)})


@inline
def _describe_hand(s: State, seat: int, out: State) -> None:
    copy(out.hand, s.hands[seat])
    for face in range(FACES):
        held = s.hands[seat, face] > 0
        space = landing(s, seat, face)
        garden = garden_at(s, space)
        blown = -s.planted[seat, garden, face]
        for owner in range(SEATS):
            blown += s.planted[owner, garden, face]
        out.holds[face] = held
        out.reaches[garden] = max(out.reaches[garden], held * (face + 1))
        out.gusts[garden] = max(out.gusts[garden], min(held * blown * (face + 1), 30))
        out.can_puff |= held & (space == START_SPACE)


@inline
def _describe_gardens(s: State, seat: int, out: State) -> None:
    one, other = (1 if seat == 0 else 0), (1 if seat == 2 else 2)
    copy(out.planted, s.planted[seat])
    copy(out.dice, s.dice[seat])
    copy(out.pips, s.pips[seat])
    for garden in range(GARDENS):
        ahead = s.dice[seat, garden] - max(s.dice[one, garden], s.dice[other, garden])
        out.margin[garden, min(max(ahead + MARGINS // 2, 0), MARGINS - 1)] = 1
        out.seeds[garden] = s.seeds[garden, seat]


@afterstates.describe.implement(STATE)
@rule
def describe(before: State, action: int, s: State, activations: Activations) -> None:
    mover = before.seat
    assign(s, before)
    core.play(s, action)
    clear(activations.features)
    activations.context = before.moves * _STAGES // (DICE * s.players)
    offset = 0
    for place in range(s.players):
        seat, out = core.seat_after(mover, place, s.players), _seat_at(s, activations.features, offset)
        offset += size_of(out)
        activations.leads[place] = afterstates.lead(s.scores, s.players, seat)
        out.lead = min(max(activations.leads[place], -100), 100)
        out.dice_left = DICE - (s.moves - seat + s.players - 1) // s.players
        out.position[s.pawns[seat] * POSITIONS // s.ends[GARDENS - 1]] = 1
        _describe_gardens(s, seat, out)
        if seat == mover and s.pawns[seat] == START_SPACE:
            out.unrolled = out.dice_left
        else:
            _describe_hand(s, seat, out)


@afterstates.list_candidates.implement(STATE)
@inline
def list_candidates(s: State, actions: Array) -> int:
    return core.list_legal(s, actions)


@afterstates.utility.implement(STATE)
@inline
def utility(s: State, seat: int) -> float:
    return afterstates.lead(s.scores, s.players, seat) + WIN_POINTS * core.win_reward(s, seat)
