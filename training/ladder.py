"""The periodic evaluation: a learner against `random` and `greedy`, on the validation split."""

import functools

from .. import benchmarks
from ..agents.base import Agent
from ..envs.base import Game

RUNGS = ("random", "greedy")
SEED = 0  # every run meets the same deals, so that their curves compare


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
            return {result_column(1, RUNGS[0]): self._evaluate(agent).score.mean} | self._rung_scores
        row = {}
        for rung in RUNGS:
            result = self._evaluate(agent, opponent=rung)
            row[result_column(self._game.players, rung)] = result.win_share.mean
            row[f"eval/score_against_{rung}"] = result.score.mean
        return row


def result_column(players: int, rung: str) -> str:
    return "eval/score" if players == 1 else f"eval/win_share_against_{rung}"


def par_column(rung: str) -> str:
    return f"eval/score_of_{rung}"


def par(players: int, rung: str, row: dict[str, float]) -> float:
    return row[par_column(rung)] if players == 1 else 1 / players


def evaluated(history: list[dict[str, float]], players: int) -> list[dict[str, float]]:
    """The rows of a log that hold an evaluation."""
    return [row for row in history if result_column(players, RUNGS[-1]) in row]


def minutes_to_pass(history: list[dict[str, float]], players: int, rung: str = "greedy") -> float | None:
    """The time of the first evaluation from which all are above the rung's par. None if the last is not."""
    minutes = None
    for row in reversed(evaluated(history, players)):
        if row[result_column(players, rung)] <= par(players, rung, row):
            break
        minutes = row["minutes"]
    return minutes


def summary(players: int, row: dict[str, float]) -> str:
    """An evaluation in a few words."""
    if players == 1:
        return f"score {row[result_column(1, 'greedy')]:.1f} (greedy {par(1, 'greedy', row):.1f})"
    return "wins " + ", ".join(f"{row[result_column(players, rung)]:.0%} v {rung}" for rung in RUNGS)
