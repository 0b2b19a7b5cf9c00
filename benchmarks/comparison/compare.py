"""Play each value of an option on the same deals."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from ... import envs
from ...agents import UntrainedWarning
from ...agents.loading import AgentSpec
from ...agents.weights.coverage import shortfall
from ...envs.engine.deals import SPLITS
from ...envs.util.checks import MAX_GAMES, one_of, seed_number, sequence, whole_number
from ...envs.util.files import PathLike
from ..tournament.matches import Match
from ..tournament.participants import enter_all
from ..tournament.runner import Runner
from ..tournament.starts import DEFAULT_GAMES
from ..tournament.tournaments import ForfeitWarning
from .labels import labels_of
from .results import Comparison

MAX_VALUES = 100


def variations(game: envs.Game, vary: Mapping[str, Sequence[Any]]) -> tuple[str, dict[str, envs.Game]]:
    """The option that varies, and the game for each of its values, by label. None is the default."""
    if not isinstance(vary, Mapping) or len(vary) != 1:
        raise ValueError(
            f"vary must give one option its values, as in {{'players': [2, 3]}}, not {vary!r:.60}"
        )
    ((option, given),) = vary.items()
    values = sequence(f"the values of {option}", given, "two or more values")
    whole_number(f"the number of values of {option}", len(values), 2, MAX_VALUES)
    one_of(f"an option of {game.name}", option, game.options)
    games: dict[str, envs.Game] = {}
    for label, value in zip(labels_of(values), values, strict=True):
        varied = envs.game(game.name, **game.revised({option: value}))
        if any(varied.options == other.options for other in games.values()):
            raise ValueError(f"two of the values of {option} make the same game")
        games[label] = varied
    return option, games


def _shortfalls(option: str, matches: Mapping[str, Match]) -> list[str]:
    """What the agents were not trained for. A value that is too long to quote is named by its label."""
    sentences = []
    for label, match in matches.items():
        for agent in (participant.loaded for participant in match.participants):
            weights = None if agent is None else agent._weights_for(match.game)
            if weights is not None and (sentence := shortfall(weights, match.game)):
                sentences.append(sentence.replace(f"these {option}", f"{option}={label}"))
    return list(dict.fromkeys(sentences))


def compared(
    option: str, matches: Mapping[str, Match], runner: Runner, title: str | None = None
) -> Comparison:
    """Play a match for each label."""
    played = runner.run(list(matches.values()), title)
    return Comparison(option, matches, played, _shortfalls(option, matches))


def compare(
    game: str | envs.Game,
    agent: AgentSpec | Sequence[AgentSpec],
    vary: Mapping[str, Sequence[Any]],
    *,
    opponent: AgentSpec = None,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    split: str = "test",
    threads: int | None = None,
    ray: str | None = None,
    pieces: PathLike | None = None,
    progress: bool = False,
    **options: Any,
) -> Comparison:
    """Measure the effect of one game option, by playing each of its values on the same deals.

    Args:
        game: A game's name, or a game from `envs.game`.
        agent: Any spec or object that `agents.load` takes, or a list with one for each value.
        vary: A dict from one option's name to a list of 2 to 100 values, such as `{"harvesters": [7, 5, 9]}`.
            The first value is the baseline. A value of `None` means the option's default.
        opponent: Another agent, for a multiplayer game. `agent` then takes each seat in turn against it. With
            `None`, `agent` holds every seat.
        games: How many games to play for each value, 2 or more. It is rounded up to a whole number of deals.
        seed: An integer of 0 or more, which seeds the deals and the agents.
        split: The split that the deals come from, `"test"`, `"validation"` or `"train"`.
        threads: The most threads to use. `None` means every core.
        ray: `"local"` or the address of a Ray cluster, as for `evaluate`.
        pieces: The path of a folder for saving and resuming, as for `evaluate`.
        progress: If True, show a progress bar.
        **options: The game's other options, which stay fixed.

    Returns:
        A comparison, whose `variations` hold the results for each value.

    Raises:
        ValueError: `vary` does not name exactly one option, two values give the same game, the option is also
            in `options`, or Sour Solo is given an opponent. The errors of `evaluate` apply too.

    Warns:
        ForfeitWarning: An agent played an illegal move, and so forfeited that game.
    """
    option, varied = variations(envs.game(game, **options), vary)
    if options.get(option) is not None:
        raise ValueError(f"{option} is varied, so it cannot be given too")
    specs = list(agent) if isinstance(agent, list | tuple) else [agent] * len(varied)
    if len(specs) != len(varied):
        raise ValueError(f"give one agent, or one for each of the {len(varied)} values, not {len(specs)}")
    games, seed = whole_number("games", games, 2, MAX_GAMES), seed_number(seed)
    runner, split = Runner(threads, ray, pieces, progress), one_of("split", split, SPLITS)

    def match(rules: envs.Game, spec: AgentSpec) -> Match:
        if opponent is not None and rules.players == 1:
            raise ValueError(f"{rules.name} has no seat for an opponent")
        own, *rival = enter_all([spec] if opponent is None else [spec, opponent], rules, seed)
        deals = -(-games // (rules.players if rival else 1))
        return Match(rules, own, rival[0] if rival else None, split, seed, range(deals))

    with warnings.catch_warnings(action="ignore", category=UntrainedWarning):  # the result says so
        matches = {label: match(varied[label], spec) for label, spec in zip(varied, specs, strict=True)}
        found = compared(option, matches, runner)
    for line in found._forfeit_lines():
        warnings.warn(line, ForfeitWarning, stacklevel=2)
    return found
