"""Matches with a language model. Each game is a job of its own, so that many can wait on it at once."""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...agents.llm.agent import LanguageModel
from ...agents.llm.calls import Caller
from ...agents.llm.chat import NoAnswerError
from ...agents.llm.transcripts import Decision, Usage, usage_of
from ...agents.workers import on_threads
from ...envs import States
from ...envs.compiler.interrupts import raise_if_stopped
from ...envs.engine.core import Array
from ...envs.words.game import PROMPT_VERSION, TextGame, choices_left, forced_action
from .matches import Match, Played, Side, collected, failure, sides_of
from .participants import Participant
from .progress import counting

_SAMPLED_DEALS = 16


class Transcript(NamedTuple):
    """Of one game."""

    rules: str  # the first message of each call
    decisions: list[Decision]


@dataclass(frozen=True)
class Dialogues(Played):
    """The games of a match with a language model."""

    transcripts: list[Transcript]  # in the order of the games
    wall_seconds: float  # that all such matches of the run took

    def record_keys(self, game: int) -> dict[str, Any]:
        random_moves = [decision.move for decision in self.transcripts[game].decisions if decision.is_random]
        return {"prompt_version": PROMPT_VERSION, "random_moves": random_moves}


def usage_in(parts: Sequence[tuple[Match, Played, int]]) -> Usage | None:
    """For one agent's side of some matches, if it is a language model."""
    decisions, wall_seconds = [], None
    for match, played, side in parts:
        if isinstance(played, Dialogues) and match.participants[side].is_language_model:
            seatings, wall_seconds = match.seatings, played.wall_seconds
            for game, transcript in enumerate(played.transcripts):
                sides = seatings[game % len(seatings)]
                decisions += [each for each in transcript.decisions if sides[each.seat] == side]
    return None if wall_seconds is None else usage_of(decisions, wall_seconds)


@contextlib.contextmanager
def naming_failures(name: str) -> Iterator[None]:
    try:
        yield
    except NoAnswerError as error:
        raise NoAnswerError(f"the run has stopped for {name}: {error}") from error.__cause__
    except (Exception, SystemExit) as error:
        raise failure(name, error) from error


class _Model(NamedTuple):
    agent: LanguageModel
    caller: Caller


class _Game(NamedTuple):
    """One to play."""

    match: Match
    opening: States
    deal: int
    seating: int


class _Finished(NamedTuple):
    last: States
    actions: list[int]
    fault: str | None  # why an agent that is no language model forfeited
    seconds: Array  # by side
    moves: Array  # by side
    transcript: Transcript


def _identity(participant: Participant) -> object:
    """An agent that is entered twice, or for several matches, is one model with one cap."""
    return participant.spec or id(participant.loaded)


class _Referee:
    """Plays games, any number at once."""

    def __init__(self, models: Mapping[object, _Model], matches: Sequence[Match], cores: int) -> None:
        self._models = models
        names = (each.name for match in matches for each in match.participants if each.is_language_model)
        self._entrants = {name: place for place, name in enumerate(dict.fromkeys(names))}
        # The other agents think on so many cores at most. A caller's own object may hold state.
        self._cores, self._one_at_a_time = threading.Semaphore(cores), threading.Semaphore(1)

    def _decide(self, match: Match, side: int, game: TextGame, earlier: Sequence[Decision]) -> Decision:
        participant = match.participants[side]
        agent, caller = self._models[_identity(participant)]
        # A model's name may hold settings, such as its cap, that change when a run resumes.
        names = [each.name for each in match.participants]
        matchup = side, [self._entrants.get(name, name) for name in names]
        unplayed = next((each.plan.unplayed for each in reversed(earlier) if each.seat == game.seat), [])
        with naming_failures(participant.name):
            return agent.decide(game, caller, participant.seed, matchup, unplayed)

    def _move(self, participant: Participant, side: Side, game: TextGame) -> str | None:
        """For an agent that is no language model. Return the reason, if its move is illegal."""
        action, faults = np.zeros(1, np.int64), dict[int, str]()
        with self._cores if participant.spec else self._one_at_a_time:
            side.move(game.position.copy(), np.zeros(1, np.int64), action, faults)
        if not faults:
            game.play(int(action[0]))
        return faults.get(0)

    def play(self, job: _Game) -> _Finished:
        match, game = job.match.part(slice(job.deal, job.deal + 1)), TextGame(job.opening)
        participants, seating = match.participants, match.seatings[job.seating].tolist()
        others = {
            side: sides_of(each, match)[0]
            for side, each in enumerate(participants)
            if not each.is_language_model
        }
        seconds, moves = np.zeros(len(participants)), np.zeros(len(participants), np.int64)
        decisions, fault = list[Decision](), None
        while not game.done and fault is None:
            raise_if_stopped()
            side = seating[game.seat]
            if side in others:
                fault = self._move(participants[side], others[side], game)
                seconds[side], moves[side] = others[side].clock.cpu_seconds, others[side].decisions
                continue
            if (forced := forced_action(game.position)) is not None:
                actions = [forced]
            else:
                decisions.append(self._decide(match, side, game, decisions))
                seconds[side] += sum(exchange.answer.seconds for exchange in decisions[-1].exchanges)
                actions = decisions[-1].plan.actions
            moves[side] += len(actions)
            for action in actions:
                game.play(action)
        last = game.position.copy()
        if fault is not None:
            last.forfeit()
        return _Finished(last, game.actions, fault, seconds, moves, Transcript(game.rules, decisions))


def _dialogues(match: Match, games: Sequence[_Finished], wall_seconds: float) -> Dialogues:
    seatings, finals, logs = len(match.seatings), [], []
    for own in (games[seating::seatings] for seating in range(seatings)):
        records = np.concatenate([game.last._records for game in own], dtype=match.game.template.dtype)
        finals.append(own[0].last._like(records))
        actions = np.zeros((len(own), max(len(game.actions) for game in own)), np.int16)
        for row, game in enumerate(own):
            actions[row, : len(game.actions)] = game.actions
        logs.append((actions, {row: game.fault for row, game in enumerate(own) if game.fault is not None}))
    seconds = np.sum([game.seconds for game in games], axis=0)
    moves = np.sum([game.moves for game in games], axis=0)
    played = collected(match, finals, logs, seconds.tolist(), moves.tolist())
    return Dialogues(
        **vars(played), transcripts=[game.transcript for game in games], wall_seconds=wall_seconds
    )


def _calls(match: Match, identity: object) -> float:
    """About how many a model needs, at one move a reply."""
    sides = [side for side, each in enumerate(match.participants) if _identity(each) == identity]
    held = np.isin(match.seatings, sides).mean()  # its share of the seats
    if not held:
        return 0.0
    openings = match.part(slice(_SAMPLED_DEALS)).openings()
    return float(held * match.games * choices_left(openings, range(match.game.players)))


def play_dialogues(matches: Sequence[Match], cores: int, pieces: Path | None, progress: bool) -> list[Played]:
    """Saved answers take the place of shards: a run that resumes plays its games again from them."""
    start, models, games = time.perf_counter(), dict[object, _Model](), list[_Game]()
    with contextlib.ExitStack() as stack:
        for match in matches:
            for participant in match.participants:
                if participant.is_language_model and _identity(participant) not in models:
                    agent = participant.agent(match.game)
                    assert isinstance(agent, LanguageModel)
                    models[_identity(participant)] = _Model(agent, stack.enter_context(agent.run(pieces)))
            openings, places = match.openings(), np.ndindex(len(match.lanes), len(match.seatings))
            games += [_Game(match, openings[deal], deal, seating) for deal, seating in places]
        for identity, model in models.items():
            if model.agent.has_usual_cap:  # the estimate plays hundreds of games for each match
                model.agent.check_budget(sum(_calls(match, identity) for match in matches), "these games")
        threads = sum(model.caller.limits.concurrency for model in models.values())
        advance = stack.enter_context(counting(None, len(games), 0, progress))
        # After a failure, the calls that are under way are paid for, so they are waited for and saved.
        results = on_threads(_Referee(models, matches, cores).play, games, threads, seconds_to_stop=None)
        finished: dict[int, _Finished] = {}
        for number, game in stack.enter_context(contextlib.closing(results)):
            finished[number] = game
            advance(1)
        in_order, seconds = map(finished.pop, range(len(games))), time.perf_counter() - start
        return [
            _dialogues(match, list(itertools.islice(in_order, match.games)), seconds) for match in matches
        ]
