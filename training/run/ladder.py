"""The periodic evaluation: a learner against `random` and `greedy`, on the validation split."""

import functools
import math

from ... import benchmarks
from ...agents.base import Agent
from ...envs.engine.game import Game

RUNGS = ("random", "greedy")
SEED = 0  # every run meets the same deals, so that their curves compare
_LOW = "_low"  # the column of an interval's lower end


class Ladder:
    """Against each rung it gives a result, and the par that the result must pass.

    Alone, they are the learner's and the rung's mean scores. At a table, they are the learner's win
    share with the rung in every other seat, and a fair share.
    """

    def __init__(self, game: Game, games: int, threads: int) -> None:
        self._game = game
        self._evaluate = functools.partial(
            benchmarks.evaluate, game, games=games, seed=SEED, split="validation", threads=threads
        )

    @functools.cached_property
    def _rung_scores(self) -> dict[str, float]:
        return {par_column(rung): self._evaluate(rung).score.mean for rung in RUNGS}

    def measure(self, agent: Agent) -> dict[str, float]:
        if self._game.players == 1:
            return _columns(result_column(1, RUNGS[0]), self._evaluate(agent).score) | self._rung_scores
        row: dict[str, float] = {}
        for rung in RUNGS:
            result = self._evaluate(agent, opponent=rung)
            row |= _columns(result_column(self._game.players, rung), result.win_share)
            row[_score_column(rung)] = result.score.mean
        return row


def _columns(name: str, estimate: benchmarks.Estimate) -> dict[str, float]:
    return {name: estimate.mean, name + _LOW: estimate.low}


def result_column(players: int, rung: str) -> str:
    return "eval/score" if players == 1 else f"eval/win_share_against_{rung}"


def _score_column(rung: str) -> str:
    return f"eval/score_against_{rung}"


def columns(players: int) -> set[str]:
    """Those that an evaluation fills."""
    results = {result_column(players, rung) + end for rung in RUNGS for end in ("", _LOW)}
    return results | set(map(par_column if players == 1 else _score_column, RUNGS))


def par_column(rung: str) -> str:
    return f"eval/score_of_{rung}"


def par(players: int, rung: str, row: dict[str, float]) -> float:
    return row[par_column(rung)] if players == 1 else 1 / players


def evaluated(history: list[dict[str, float]], players: int) -> list[dict[str, float]]:
    """The rows of a log that hold an evaluation."""
    return [row for row in history if result_column(players, RUNGS[-1]) in row]


def passing(history: list[dict[str, float]], players: int, rung: str = "greedy") -> dict[str, float] | None:
    """The first evaluation from which every interval lies above the rung's par. None if the last does not."""
    first = None
    for row in reversed(evaluated(history, players)):
        if row.get(result_column(players, rung) + _LOW, -math.inf) <= par(players, rung, row):
            break
        first = row
    return first


def summary(players: int, row: dict[str, float]) -> str:
    """An evaluation in a few words."""
    if players == 1:
        return f"score {row[result_column(1, 'greedy')]:.1f} (greedy {par(1, 'greedy', row):.1f})"
    return "wins " + ", ".join(f"{row[result_column(players, rung)]:.0%} v {rung}" for rung in RUNGS)
