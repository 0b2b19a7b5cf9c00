"""Make a set of puzzles from the games of players of several strengths."""

import itertools
import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ... import __version__, agents, envs
from ...agents.parts import PUZZLE_JUDGE, PuzzleJudge
from ...agents.puzzles import FEWEST_MOVES, Answer
from ...envs.engine.core import Array
from ...envs.engine.deals import SPLITS
from ...envs.engine.threads import run_rows, thread_count
from ...envs.util.checks import listing, one_of, seed_number, whole_number
from ..tournament.progress import counting
from .sets import MAX_PUZZLES, Puzzle, PuzzleSet, mixed

DEFAULT_COUNT = 300
DEFAULT_SEED = 1729  # so that no position comes from the test deals that `eval` plays by default
_GAMES_A_ROUND = 32  # what is wanted changes only between rounds, so threads change no puzzle
_MOST_GAMES_A_PUZZLE = 100
_SPARE_ROOM = 1.25  # a theme may have this many times its even share of a kind


class _Candidate(NamedTuple):
    states: envs.States  # of one game
    kind: str
    player: str
    seed: int


def judge_of(game: envs.Game) -> PuzzleJudge:
    """What finds the answers in this game. It refuses a game or options that can have no puzzles."""
    if not PUZZLE_JUDGE.is_in(game.name):
        others = listing(name for name in envs.GAMES if PUZZLE_JUDGE.is_in(name))
        raise ValueError(
            f"{game.name} has no puzzles, since nothing finds sure answers in it; {others} have them"
        )
    judge = PUZZLE_JUDGE.of(game)
    judge.check(game)
    return judge


def _candidates(
    judge: PuzzleJudge, states: envs.States, player: agents.Agent, kind: str, rng: np.random.Generator
) -> Iterator[_Candidate]:
    """Play the games out, and take one position from each: any of its candidates, with equal chance."""
    chosen, seen = states.copy(), np.zeros(len(states), int)
    while len(rows := np.flatnonzero(~states.done)):
        view = envs.View(states, rows)
        fits: Array = judge.candidates(view._states._records, kind) & (view.masks.sum(axis=1) >= FEWEST_MOVES)
        seen[rows] += fits
        taken = rows[fits & (rng.random(len(rows)) * seen[rows] < 1)]  # reservoir sampling
        chosen._records[taken] = states._records[taken]
        states.step(player.act(view), rows)
    for row in np.flatnonzero(seen):
        yield _Candidate(envs.View(chosen, row)._states, kind, player.name, int(rng.integers(2**62)))


def _answers(
    solve: Callable[..., Answer | None], candidates: Sequence[_Candidate], themes: Sequence[str], threads: int
) -> list[Answer | None]:
    def share(start: int, stop: int) -> list[Answer | None]:
        return [solve(each.states._records, each.kind, themes, each.seed) for each in candidates[start:stop]]

    return [answer for part in run_rows(share, len(candidates), threads, 1) for answer in part]


def _puzzle(candidate: _Candidate, answer: Answer) -> Puzzle:
    ranked = sorted(answer.values.items(), key=lambda item: -item[1])
    values = {candidate.states.move_text(action): value for action, value in ranked}
    position = candidate.states.position(0)
    del position["totals"]  # they follow from the rest
    return Puzzle(answer.theme, candidate.kind, values, position, answer.margin, candidate.player)


def _of_kind(
    game: envs.Game, kind: str, count: int, deals: Iterator[envs.Deal], threads: int
) -> Iterator[Puzzle]:
    """Up to `count` puzzles, each from another game."""
    judge, found = judge_of(game), Counter[str]()
    solve, room = judge.solver(game), math.ceil(_SPARE_ROOM * count / len(judge.THEMES))
    players = [agents.load(spec, threads=1) for spec in judge.PLAYERS]
    for _ in range(math.ceil(_MOST_GAMES_A_PUZZLE * count / _GAMES_A_ROUND)):
        by_player = []
        for player in players:
            own = [next(deals) for _ in range(_GAMES_A_ROUND // len(players))]
            rng = np.random.default_rng([own[0].seed, own[0].lane])
            by_player.append(list(_candidates(judge, envs.States(game, own, threads=1), player, kind, rng)))
        candidates = [each for turn in itertools.zip_longest(*by_player) for each in turn if each]
        themes = [theme for theme in judge.THEMES if found[theme] < room]
        for candidate, answer in zip(candidates, _answers(solve, candidates, themes, threads), strict=True):
            if answer is not None and found[answer.theme] < room:
                found[answer.theme] += 1
                yield _puzzle(candidate, answer)
                if found.total() == count:
                    return


def make(
    game: str | envs.Game,
    *,
    count: int = DEFAULT_COUNT,
    seed: int = DEFAULT_SEED,
    split: str = "test",
    threads: int | None = None,
    progress: bool = False,
    **options: Any,
) -> PuzzleSet:
    """Make a new set of puzzles, from games played by agents of several strengths.

    Args:
        game: `"dandelions"` or `"sour_solo"`, or one of them from `envs.game`. Dandelions must have two
            players.
        count: How many puzzles to find, from 1 to 10,000.
        seed: An integer of 0 or more, which seeds the deals.
        split: The split that the deals come from, `"test"`, `"validation"` or `"train"`.
        threads: The most threads to use. `None` means every core. It changes no puzzle.
        progress: If True, show a progress bar.
        **options: The game's options, such as `cards="cards.xlsx"`.

    Returns:
        A puzzle set.

    Raises:
        ValueError: An argument is invalid, or the game and its options allow no puzzles.

    Warns:
        UserWarning: Fewer than `count` puzzles were found. The set holds those that were.
    """
    rules = envs.game(game, **options)
    judge, threads = judge_of(rules), thread_count(threads)
    count = whole_number("count", count, 1, MAX_PUZZLES)
    seed, split = seed_number(seed), one_of("split", split, SPLITS)
    deals = (envs.Deal(split, seed, lane) for lane in itertools.count())
    puzzles: list[Puzzle] = []
    with counting("Finding puzzles", count, 0, progress) as advance:
        for number, kind in enumerate(judge.KINDS):
            for puzzle in _of_kind(rules, kind, len(range(number, count, len(judge.KINDS))), deals, threads):
                puzzles.append(puzzle)
                advance(1)
    if len(puzzles) < count:
        shortfall = f"{next(deals).lane:,} games gave {len(puzzles):,} of the {count:,} puzzles"
        if not puzzles:
            raise ValueError(f"{shortfall}: these options leave no position with a clear answer")
        warnings.warn(f"{shortfall}, as some themes are rare with these options", stacklevel=2)
    made = {"meadowgym": __version__, "split": split, "seed": seed}
    return PuzzleSet("unsaved", rules, judge.UNIT, [puzzles[place] for place in mixed(puzzles)], made)
