"""meadowgym compare"""

from collections.abc import Sequence
from typing import Any

import click

from ... import envs
from ...benchmarks import Comparison, compare
from ...benchmarks.comparison.compare import variations
from ...envs.registry import READERS, options_of
from ...envs.util.checks import MAX_GAMES, one_of, whole_number
from ...envs.util.files import check_writable
from ..options import check_outputs, with_game
from ..tournaments import with_results
from ..tuning import tuned_agents

_LISTS = ("numbers", "choice_a_seat")  # kinds of option whose one value has commas


def _read(game: envs.Game, flags: Sequence[str]) -> dict[str, list[Any]]:
    """The values that the --vary flags give, by option."""
    kinds = {option.name: option.kind for option in options_of(game.name)}
    vary: dict[str, list[Any]] = {}
    for flag in flags:
        typed, sign, listed = flag.partition("=")
        if not sign:
            raise ValueError(f"--vary is written OPTION=VALUE,VALUE, not {flag!r:.60}")
        name = one_of(f"an option of {game.name}", typed.strip().lower().replace("-", "_"), kinds)
        if click.get_current_context().params[name] is not None:
            raise ValueError(f"{name} is varied, so it cannot be given too")
        for text in map(str.strip, [listed] if kinds[name] in _LISTS else listed.split(",")):
            try:
                vary.setdefault(name, []).append(
                    None if text.lower() == "default" else READERS[kinds[name]](text)
                )
            except ValueError:
                raise ValueError(f"{text!r:.60} is not a value of {name}") from None
    if len(vary) > 1:
        raise ValueError(f"vary one option at a time, not {' and '.join(vary)}")
    return vary


def _check_before_tuning(game: envs.Game, varied: dict[str, list[Any]], values: dict[str, Any]) -> None:
    """Play two games of the comparison with `random`, so that a wrong argument costs no training."""
    whole_number("games", values["games"], 2, MAX_GAMES)
    brief: dict[str, Any] = values | {"games": 2, "pieces": None, "progress": False}
    compare(game, "random", varied, **brief)
    if values["pieces"] is not None:
        check_writable(values["pieces"])


@click.command("compare")
@click.option(
    "--agent", required=True, metavar="SPEC", help="It holds every seat, unless there is an opponent."
)
@click.option(
    "--vary",
    required=True,
    multiple=True,
    metavar="OPTION=A,B,...",
    help="The first value is the baseline, and 'default' is one. Repeat the flag for values that are lists.",
)
@click.option("--opponent", metavar="SPEC", help="In a multiplayer game, it plays all the other seats.")
@click.option("--games", default=1000, metavar="N", help="For each value.")
@click.option(
    "--tune", type=float, metavar="MINUTES", help="First train the agent for each value, in runs/tuned."
)
@with_game
@with_results(Comparison)
def command(
    game: envs.Game, agent: str, vary: Sequence[str], tune: float | None, **values: Any
) -> Comparison:
    """Play each value of one of a game's options on the same deals, and give the differences."""
    varied, typed = _read(game, vary), click.get_current_context().params
    files = [value for listed in varied.values() for value in listed if isinstance(value, str)]
    check_outputs(typed["csv"], typed["plot"], reads=files)
    if tune is None:
        return compare(game, agent, varied, **values)
    _check_before_tuning(game, varied, values)
    games = variations(game, varied)[1].values()
    agents = tuned_agents(agent, games, tune, values["seed"], values["threads"])
    return compare(game, agents, varied, **values)
