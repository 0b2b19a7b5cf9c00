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
    """Play `games` games for each value of one option, as in `vary={"harvesters": [5, 7, 9]}`.

    `agent` holds every seat or, with an `opponent`, each seat in turn. It may be a list, with an agent for
    each value. The first value is the baseline. The other arguments are those of `evaluate`.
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
