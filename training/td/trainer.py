"""Self-play and learning, in turns."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from ... import envs
from ...agents.base import Agent
from ...agents.parts import VALUE_FEATURES
from ...agents.value import loading
from ...agents.value.afterstates import new_evaluator
from ...agents.value.agent import Value
from ...agents.value.network import POINTS_AN_OUTPUT, aligned_zeros
from ...agents.weights.coverage import TRAINING_RANGE
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.deals import SPLITS
from ...envs.engine.game import Game
from ...envs.engine.threads import run_rows
from ...envs.util.checks import one_of
from ..settings import setting
from ..trainer import Setup, Slice, Trainer
from ..tuned import tuned
from .forks import MOVE, Forking, fork_record
from .gradient import add_fork_gradient, add_gradient
from .optimiser import Optimiser, new_network, revive_dead_units, wake_new_units
from .selfplay import LONGEST_GAME, TALLY, Players, play_lane, sample_record

_TRAIN = SPLITS.index("train")
_SELF = "self"
_NETWORKS = ("network", "player")
_RULE_SETS = 400
_REVIVING_SHARE, _UPDATES_BETWEEN_REVIVALS = 0.7, 100  # the rest of a run is left to settle
_LEAST_TO_REVIVE = 1024  # samples; in fewer, a useful unit may not fire
_FINAL_RATE = 0.02  # of the first
_COOLING_SHARE = 0.5  # the last part of a run, over which the temperature falls to 0
_DEPENDENT_SETTINGS = {
    "building_bonus": ("building_share",),
    "loose_games": ("loose_moves", "loose_temperature"),
    "restarts": ("setback",),
    "forks": ("fork_turns", "fork_temperature", "fork_weight"),
}
_RUN_OF_SAMPLES = 16  # stay together in an update: they differ in few features, which is quicker


@dataclass(frozen=True)
class TdSettings:
    learning_rate: float = setting(1e-2, "It falls along a cosine from this.", high=0.1)
    td_lambda: float = setting(0.8, "TD's lambda, for each move.", high=1)
    temperature: float = setting(
        0.2,
        "Exploration, in points: a move worse by this is e times rarer. It fades late in a run.",
        high=100,
    )
    loose_games: float = setting(0.0, "The share of games that open as a weaker player would play.", high=1)
    loose_moves: int = setting(
        200, "The most moves in such an opening. Its length is drawn evenly.", 1, 10_000
    )
    loose_temperature: float = setting(2.0, "Its highest temperature, in points, drawn likewise.", high=100)
    restarts: int = setting(0, "Positions of a game with a setback that are played on again.", 0, 1000)
    setback: float = setting(
        15.0, "The points by which such a game ends below its first forecast.", high=1000
    )
    forks: float = setting(0.0, "The share of close choices that are forked, after the bonus.", high=1)
    fork_turns: int = setting(2, "The mover's turns for which both moves are played on.", 1, 1000)
    fork_temperature: float = setting(
        0.5, "A move that looks this many points worse is e times rarer.", 0.001, 100
    )
    fork_weight: float = setting(
        10.0, "The weight of a fork's squared error, against a position's.", high=1000
    )
    building_bonus: float = setting(
        0.0, "Extra points for building Patches and Harvesters at first, to explore.", high=100
    )
    building_share: float = setting(0.4, "The part of the run over which that bonus fades.", 0.01, 1)
    smoothing: float = setting(
        0.7, "Games are played by a running mean of the network; its decay a round.", high=0.999
    )
    lanes: int = setting(8, "Streams of games, and so the most threads that can play.", 1, 256)
    samples: int = setting(1024, "Positions that each lane plays between rounds of learning.", 1, 16384)
    batch: int = setting(2048, "Positions in an update.", 1, 65536)
    epochs: int = setting(1, "Passes over each round's positions.", 1, 100)
    house_rules: float = setting(0.0, "The share of games with house rules drawn at random.", high=1)
    default_options: float = setting(0.0, "The share of games with the default deck and rules.", high=1)
    opponent: str = setting(_SELF, "Or a fixed rival in the other seats: value, v0, or value weights.")


def _templates(setup: Setup, settings: TdSettings) -> Array:
    """The rules to draw each game's from: house rules and the defaults in their shares, and the run's own."""
    game, random = setup.game, np.random.default_rng(setup.seed)
    if settings.house_rules + settings.default_options > 1:
        raise ValueError("house_rules and default_options are shares of the games, and add up to over 1")
    varied, usual = (
        math.ceil(part * _RULE_SETS) for part in (settings.house_rules, settings.default_options)
    )
    seats = {name: value for name, value in game.options.items() if name == "players"}
    games = [envs.game(game, **TRAINING_RANGE.of(game).house_rules(game, random)) for _ in range(varied)]
    games += [envs.game(game.name, **seats)] * usual
    games += [game] * (_RULE_SETS - len(games))
    return np.concatenate([each.template for each in games], dtype=game.template.dtype)


def _opponent(game: Game, name: str) -> Array | None:
    if name == _SELF:
        return None
    if game.players == 1:
        raise ValueError(f"{game.name} has one seat, so it takes no opponent")
    return Value(weights=None if name == loading.KIND else name)._evaluator(game).network


class TdTrainer(Trainer):
    settings: TdSettings
    kind = loading.KIND

    def __init__(self, setup: Setup, settings: TdSettings) -> None:
        super().__init__(setup, settings)
        one_of("the td trainer's device", setup.device, ("auto", "cpu"))
        self._design = design = VALUE_FEATURES.of(setup.game).DESIGNS[-1]
        self._optimiser, self._gradient = Optimiser(design), aligned_zeros(design.shape.network)
        self._network = fresh = new_network(design, setup.seed)
        if setup.init is not None:
            self._network = loading.to_network(setup.game, setup.init)
            wake_new_units(self._network, fresh)
        self._templates = _templates(setup, settings)
        self._opponent = _opponent(setup.game, settings.opponent)
        self._player = aligned_zeros(design.shape.network)  # the running mean, without the last steps' noise
        self._player[:] = self._network
        self._libraries = ThreadpoolController()
        room = settings.lanes, settings.samples + LONGEST_GAME - 1
        self._samples = np.zeros(room, sample_record(design.shape.inputs))
        self._forks = np.zeros(
            (settings.lanes, room[1] if settings.forks else 0), fork_record(design.shape.inputs)
        )
        self._tallies = np.zeros(settings.lanes, TALLY)

    @classmethod
    def default_settings(cls, game: Game) -> TdSettings:
        return TdSettings(**tuned(game, "td"))

    @classmethod
    def idle_settings(cls, game: Game, settings: TdSettings) -> dict[str, str]:
        idle = {
            name: f"{switch} is 0"
            for switch, names in _DEPENDENT_SETTINGS.items()
            if not getattr(settings, switch)
            for name in names
        }
        if not cls.default_settings(game).building_bonus:
            idle |= dict.fromkeys(("building_bonus", "building_share"), f"nothing is built in {game.name}")
        return idle

    def advance(self, progress: float) -> Slice:
        settings, game = self.settings, self.setup.game
        bonus = settings.building_bonus * max(0.0, 1 - progress / settings.building_share)
        # Exploring makes forecasts too high: the regret that is added back is partly the network's noise.
        temperature = settings.temperature * min((1 - progress) / _COOLING_SHARE, 1.0)
        run_rows(self._play, settings.lanes, self.setup.threads, 1, bonus, max(temperature, 0.0))

        rate = settings.learning_rate * (
            _FINAL_RATE + (1 - _FINAL_RATE) * (1 + math.cos(math.pi * progress)) / 2
        )
        errors = self._learn(rate, progress)

        games, length, points = (
            int(self._tallies[name].sum()) for name in ("games", "first_moves", "points")
        )
        metrics = {"score": points / games / game.players, "moves_a_game": length / games}
        return Slice(int(self._tallies["moves"].sum()), metrics | errors)

    def _play(self, first_lane: int, stop: int, bonus: float, temperature: float) -> None:
        game, settings, fixed = self.setup.game, self.settings, self._opponent is not None
        learner, state = new_evaluator(game, self._player, bonus), np.repeat(game.template, 2)
        opponent = learner if self._opponent is None else new_evaluator(game, self._opponent)
        loose = float(settings.loose_games), settings.loose_moves, float(settings.loose_temperature)
        forking = Forking(
            0.0 if bonus else float(settings.forks),  # a finished rollout would lack the bonus
            float(settings.fork_temperature),
            settings.fork_turns,
            moves=np.zeros(2 * LONGEST_GAME, MOVE),
            states=state.copy(),
        )
        starts = *loose, settings.restarts, float(settings.setback)
        players = Players(learner, opponent, fixed, temperature, float(settings.td_lambda), *starts, forking)
        for lane in range(first_lane, stop):
            deal, outputs = (_TRAIN, self.setup.seed, lane), (self._samples[lane], self._forks[lane])
            play_lane(self._templates, state, deal, players, *outputs, self._tallies[lane:])

    def _learn(self, rate: float, progress: float) -> dict[str, float]:
        """Fit this round's samples and forks, and return their root mean squared errors."""
        network, gradient, players = self._network, self._gradient, self.setup.game.players
        samples, forks, squared, forks_squared = self._samples.ravel(), self._forks.ravel(), [], []
        # These matrices are too small for BLAS threads, which would spin while the games are played.
        with self._libraries.limit(limits=1, user_api="blas"):
            for batch, forked in self._batches():
                weight = self.settings.fork_weight / len(batch)
                forks_squared.append(add_fork_gradient(network, gradient, forks, forked, weight))
                squared.append(add_gradient(network, gradient, samples, batch, players))
                if rate and progress < _REVIVING_SHARE and len(batch) >= _LEAST_TO_REVIVE:
                    self._revive()
                self._optimiser.step(network, gradient, rate)
        mean = self._player.view(np.float32)
        mean += (1 - self.settings.smoothing) * (network.view(np.float32) - mean)
        errors = {"error_points": squared} | ({"fork_error_points": forks_squared} if len(forks) else {})
        return {name: POINTS_AN_OUTPUT * math.sqrt(np.mean(each or 0)) for name, each in errors.items()}

    def _revive(self) -> None:
        updates = int(self._optimiser.updates[0])
        if updates % _UPDATES_BETWEEN_REVIVALS == 0:
            random = np.random.default_rng([self.setup.seed, updates])
            revive_dead_units((self._network, self._player), self._gradient, random)

    def _shuffled(self, name: str, room: int, run: int, random: np.random.Generator) -> Array:
        """The numbers of this round's samples or forks, once an epoch, shuffled in runs of that length."""
        kept = np.flatnonzero(np.arange(room) < self._tallies[name][:, None])
        runs = np.split(kept, range(run, len(kept), run))
        order = np.concatenate([random.permutation(len(runs)) for _ in range(self.settings.epochs)])
        return np.concatenate([runs[number] for number in order])

    def _batches(self) -> Iterator[tuple[Array, Array]]:
        """For each update, the numbers of its samples and of its forks."""
        random = np.random.default_rng([self.setup.seed, self._optimiser.updates[0]])
        samples = self._shuffled("samples", self._samples.shape[1], _RUN_OF_SAMPLES, random)
        forks = self._shuffled("forks", self._forks.shape[1], 1, random)
        updates = max(len(samples) // self.settings.batch, 1)
        if len(samples):
            yield from zip(np.array_split(samples, updates), np.array_split(forks, updates), strict=True)

    def weights(self) -> Weights:
        return loading.to_weights(self.setup.game, self._player, self.settings.house_rules > 0)

    def agent(self) -> Agent:
        return Value(self.setup.seed, self.weights(), self.setup.threads)

    def state(self) -> dict[str, Array]:
        networks = {"network": self._network.view(np.float32), "player": self._player.view(np.float32)}
        return networks | self._optimiser.state() | {"episodes": self._tallies["episodes"]}

    def restore(self, state: Mapping[str, Array]) -> None:
        for name, array in self.state().items():
            array[...] = state[name]

    def upgraded(self, state: dict[str, Array]) -> dict[str, Array]:
        """A checkpoint of an earlier design is widened: the optimiser starts afresh only where it is new."""
        for old in VALUE_FEATURES.of(self.setup.game).DESIGNS[:-1]:
            layers, size = old.shape.network, (old.shape.network.itemsize // np.float32().itemsize,)
            if any(np.shape(state.get(name, ())) != size for name in _NETWORKS):
                continue
            wider = {name: array.copy() for name, array in self.state().items()}
            for name in wider.keys() & state.keys():
                if name in _NETWORKS:
                    stored = state[name].astype(np.float32).view(layers)
                    network = loading.widened(
                        {key: stored[key][0] for key in layers.names or ()}, old, self._design
                    )
                    wake_new_units(network, self._network)
                    wider[name] = network.view(np.float32)
                else:
                    wider[name][tuple(map(slice, state[name].shape))] = state[name]
            return wider
        return state
