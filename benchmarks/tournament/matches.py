"""A match is a fixed list of deals, played with an agent in each seat in turn."""

import hashlib
import os
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ...agents import Agent
from ...agents.custom import CustomAgent
from ...envs import Deal, Game, IllegalMoveError, States, View, make_record
from ...envs.compiler.interrupts import raise_if_stopped
from ...envs.engine.core import NOBODY, Array
from ...envs.engine.deals import deal_numbers
from ...envs.positions.format import Position, parse_positions
from ...envs.util.checks import integer_array
from ...envs.util.clock import Stopwatch
from ...envs.util.formats import compact_json
from ..statistics.tables import printable
from .participants import Participant

AGENT, OPPONENT = range(2)  # the sides of a match
Log: TypeAlias = tuple[Array, dict[int, str]]  # the actions, a row a game, and the reason for each forfeit
_LONGEST_REASON = 200
_DIGEST_LENGTH = 16
_OUR_FOLDERS = tuple(
    str(Path(__file__).parents[2] / name) + os.sep for name in ("agents", "benchmarks", "envs")
)


@dataclass(frozen=True)
class Match:
    game: Game
    agent: Participant
    opponent: Participant | None  # holds all the other seats; with None the agent holds every seat
    split: str
    seed: int
    lanes: Sequence[int]
    shard_deals: int | None = None  # by default, this follows from the number of deals
    named: Sequence[Deal] | None = None  # a deal for each lane, in place of those of `split` and `seed`
    positions: Sequence[Position] | None = None  # for each lane, where its games begin
    position_count: int = 0  # how many were given, which the lanes take in turn

    @property
    def participants(self) -> list[Participant]:
        return [self.agent] if self.opponent is None else [self.agent, self.opponent]

    @property
    def has_language_model(self) -> bool:
        return any(participant.is_language_model for participant in self.participants)

    @property
    def seatings(self) -> Array:
        """(seatings, players): the side in each seat. Each deal is played once in each seating."""
        players = self.game.players
        if self.opponent is None:
            return np.full((1, players), AGENT)
        return np.where(np.eye(players, dtype=bool), AGENT, OPPONENT)

    @property
    def games(self) -> int:
        return len(self.lanes) * len(self.seatings)

    @property
    def deals(self) -> list[Deal]:
        return [self.deal(place) for place in range(len(self.lanes))]

    def deal(self, place: int) -> Deal:
        return Deal(self.split, self.seed, self.lanes[place]) if self.named is None else self.named[place]

    def part(self, deals: slice) -> "Match":
        """The same match over some of its deals."""
        named = None if self.named is None else self.named[deals]
        positions = None if self.positions is None else self.positions[deals]
        return replace(self, lanes=self.lanes[deals], named=named, positions=positions)

    def openings(self) -> States:
        if self.positions is None:
            return States(self.game, self.deals, threads=1)
        return parse_positions(self.positions, self.game)._dealt(
            np.array(list(map(deal_numbers, self.deals)))
        )

    @property
    def listing(self) -> dict[str, Any]:
        """What tells a list of deals or of positions from any other, for the stamp of a result."""
        if self.positions is None and self.named is None:
            return {}
        name, listed = (
            ("listed_deals", self.named)
            if self.positions is None
            else ("positions", self.positions[: self.position_count])
        )
        digest = hashlib.sha256(compact_json(listed).encode()).hexdigest()[:_DIGEST_LENGTH]
        return {name: len(listed or ()), "list_digest": digest}

    @property
    def deal_facts(self) -> list[object]:
        """Plain values that fix where its games start, and their chance."""
        return [self.split, self.seed, list(self.lanes), self.named, self.positions]


@dataclass(frozen=True)
class Played:
    """The games of a match. Most arrays have a row a deal and a column a seating."""

    scores: Array  # (deals, seatings, players)
    shares: Array  # (deals, seatings, players): winners split 1, as does the whole table after a truncation
    truncated: Array
    forfeiters: Array  # a seat, or NOBODY
    lengths: Array  # in moves
    actions: Array  # those of every game, end to end
    reasons: Array  # one for each forfeit, in the order of the games
    seconds: Array  # (shards, sides): CPU time spent choosing moves
    decisions: Array  # (shards, sides)

    @classmethod
    def joined(cls, shards: Sequence["Played"]) -> "Played":
        return cls(
            *(np.concatenate([getattr(shard, field.name) for shard in shards]) for field in fields(cls))
        )

    @cached_property
    def starts(self) -> Array:
        """Where each game begins in `actions`."""
        return np.asarray(np.cumsum(self.lengths).reshape(self.lengths.shape) - self.lengths)

    def actions_of(self, game: int) -> Array:
        return self.actions[self.starts.flat[game] :][: self.lengths.flat[game]]

    def record_keys(self, game: int) -> dict[str, Any]:
        """What else the record of a game should say."""
        return {}


def failure(name: str, error: BaseException) -> ValueError:
    """An error is no move, so it has no result. It names the last line that ran outside our own code."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_OUR_FOLDERS)]
    where = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    return ValueError(
        f"{name} failed to give a move, so the run has stopped: {type(error).__name__}: {error}{where}"
    )


class Side:
    """An agent in play. An illegal move costs it that game, and any other failure stops the run."""

    def __init__(self, name: str, agent: Agent, deals: Array) -> None:
        self.name, self.agent, self.decisions = name, agent, 0
        self.deals = deals  # true for those that it plays: all, unless it is one of several training seeds
        # The thread's own clock ignores the shards that run beside it, but would miss an agent's threads.
        threads = getattr(agent, "threads", 1)
        self.clock = Stopwatch(own_thread=not isinstance(threads, int) or threads <= 1)

    def _ask(self, states: States, rows: Array) -> tuple[Array, dict[int, IllegalMoveError]]:
        agent, view = self.agent, View(states, rows, clairvoyant=self.agent.clairvoyant)
        self.decisions += len(rows)
        try:
            with self.clock:
                answer, refused = (
                    agent.answers(view) if isinstance(agent, CustomAgent) else (agent.act(view), {})
                )
            return integer_array("actions", answer, len(rows)), refused
        except (Exception, SystemExit) as error:
            raise failure(self.name, error) from error

    def move(self, states: States, rows: Array, actions: Array, faults: dict[int, str]) -> None:
        """Move in these games, noting each action by its row in `actions`, or else a reason in `faults`."""
        chosen, refused = self._ask(states, rows)
        try:
            states.step(chosen, rows)
        except IllegalMoveError:
            legal = np.ones(len(rows), bool)
            for i, (row, action) in enumerate(zip(rows.tolist(), chosen.tolist(), strict=True)):
                state = states._state(row)
                if action not in states.game.legal_actions(state):
                    legal[i] = False
                    faults[row] = str(refused.get(i) or states.game.illegal_action(state, action))
            rows, chosen = rows[legal], chosen[legal]
            states.step(chosen, rows)
        actions[rows] = chosen


def sides_of(participant: Participant, match: Match) -> list[Side]:
    """One for an ordinary agent, or one for each training seed that has a deal in this match."""
    turns = np.asarray(match.lanes) % max(len(participant.runs), 1)
    return [
        Side(
            participant.name, participant.playing(turn).agent(match.game, int(match.lanes[0])), turns == turn
        )
        for turn in np.unique(turns)
    ]


def _finish(states: States, sides: list[list[Side]], seating: Array) -> Log:
    """Play every game to its end."""
    columns: list[Array] = []
    faults: dict[int, str] = {}
    while not (done := states.done).all():
        raise_if_stopped()
        movers = np.where(done, NOBODY, seating[states.seats])
        columns.append(np.zeros(len(states), np.int16))
        fresh: dict[int, str] = {}
        for number, runs in enumerate(sides):
            for side in runs:
                rows = np.flatnonzero((movers == number) & side.deals)
                if len(rows):
                    side.move(states, rows, columns[-1], fresh)
        if fresh:
            states.forfeit(list(fresh))
            faults |= fresh
    return np.array(columns, np.int16).reshape(-1, len(states)).T, faults


def _outcomes(states: States, seating: Array) -> tuple[Array, Array]:
    """The scores and the win shares. An agent that forfeits to another does so in all of its seats."""
    scores, winners, forfeiters = states.scores, states.winners, states._records["forfeiter"]
    if states.game.players > 1:
        winners[states.truncated] = True
    if OPPONENT in seating:
        rows = np.flatnonzero(forfeiters != NOBODY)
        guilty = seating == seating[forfeiters[rows], None]
        scores[rows] = np.where(guilty, states.game.forfeit_score, scores[rows])
        innocent_leaders = winners[rows] & ~guilty
        winners[rows] = np.where(innocent_leaders.any(axis=1, keepdims=True), innocent_leaders, ~guilty)
    return scores, np.asarray(winners / np.maximum(winners.sum(axis=1, keepdims=True), 1))


def one_line(reason: str) -> str:
    return printable(reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "...")


def collected(
    match: Match, finals: Sequence[States], logs: Sequence[Log], seconds: list[float], decisions: list[int]
) -> Played:
    """From the last positions and the log of each seating, and the time and the moves of each side."""

    def by_deal(arrays: Any) -> Array:
        return np.stack(list(arrays), axis=1)

    lengths = by_deal(states.moves for states in finals)
    longest = max(actions.shape[1] for actions, _ in logs)
    actions = by_deal(np.pad(actions, ((0, 0), (0, longest - actions.shape[1]))) for actions, _ in logs)
    faults = {(row, i): reason for i, (_, found) in enumerate(logs) for row, reason in found.items()}
    scores, shares = map(by_deal, zip(*map(_outcomes, finals, match.seatings), strict=True))
    return Played(
        scores=scores,
        shares=shares,
        truncated=by_deal(states.truncated for states in finals),
        forfeiters=by_deal(states._records["forfeiter"] for states in finals),
        lengths=lengths,
        actions=actions[np.arange(longest) < lengths[..., None]],
        reasons=np.array([one_line(faults[game]) for game in sorted(faults)], str),
        seconds=np.array([seconds]),
        decisions=np.array([decisions]),
    )


def play(match: Match) -> Played:
    """Play a match on this thread."""
    sides = [sides_of(participant, match) for participant in match.participants]
    openings = match.openings()
    # One seating at a time, so that no view holds the same deal twice.
    finals = [openings.copy() for _ in match.seatings]
    logs = [_finish(states, sides, seats) for states, seats in zip(finals, match.seatings, strict=True)]
    seconds = [sum(side.clock.cpu_seconds for side in runs) for runs in sides]
    return collected(match, finals, logs, seconds, [sum(side.decisions for side in runs) for runs in sides])


def final_states(match: Match, played: Played, deals: slice) -> States:
    """The last positions of some deals in the first seating, by playing their actions again."""
    states = match.part(deals).openings()
    starts, lengths = played.starts[deals, 0], played.lengths[deals, 0]
    for move in range(lengths.max()):
        rows = np.flatnonzero(lengths > move)
        states.step(played.actions[starts[rows] + move], rows)
    states.forfeit(played.forfeiters[deals, 0] != NOBODY)
    return states


def record_of(match: Match, played: Played, game: int) -> dict[str, Any]:
    deal, seating = divmod(game, len(match.seatings))
    seated = [match.participants[side] for side in match.seatings[seating]]
    extra: dict[str, Any] = {"agents": [participant.name for participant in seated]}
    extra |= played.record_keys(game)
    if any(participant.clairvoyant for participant in seated):
        extra["clairvoyant"] = True
    if any(participant.runs for participant in seated):
        extra["training_seeds"] = [each.playing(match.lanes[deal]).training_seed for each in seated]
    forfeit = bool(played.forfeiters[deal, seating] != NOBODY)
    extra["position"] = None if match.positions is None else match.positions[deal]
    return make_record(match.game, match.deal(deal), played.actions_of(game), forfeit=forfeit, **extra)
